import { ignore } from '../../support/async.js';
import { AgentDriver } from '../agent/driver.js';
import type { AgentEvent } from '../agent/protocol.js';

/** Talks to the agent (runtime/agent) inside rdbg. */
export class RubyDriver extends AgentDriver {
  protected override onEvent(event: AgentEvent): void {
    super.onEvent(event);
    // The process waits for this, so that its exit is not seen before its last events.
    if (event.event === 'finished') this.request('allowExit', {}).catch(ignore);
  }
}
