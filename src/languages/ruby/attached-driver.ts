import { readdirSync, readFileSync } from 'node:fs';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { debuggerError } from '../../protocol/errors.js';
import { distPath } from '../../support/paths.js';
import type { AgentSetup } from '../agent/driver.js';
import type { AgentEvent } from '../agent/protocol.js';
import { RubyDriver } from './driver.js';

const MAIN_THREAD = 1;

/** An rdbg that the program opened. It is stopped for a moment through plain DAP, to load the agent into it. */
export class AttachedDriver extends RubyDriver {
  #exiting = false;

  constructor(
    setup: AgentSetup,
    private readonly byPid: boolean,
  ) {
    super(setup);
  }

  override async open(configure: () => Promise<void>): Promise<void> {
    const busy = 'rdbg did not answer (it serves one debugger at a time)';
    await this.host.expect(this.connection.request('initialize', { adapterID: 'rdbg' }), busy);
    await this.connection.request('attach', { localfs: true });
    await this.connection.request('pause', { threadId: MAIN_THREAD });
    const pid = await this.host.expect(this.#loadAgent(), 'The Ruby program did not pause');
    // rdbg is already waiting for one more request in its own way.
    await this.connection.request('threads');
    if (this.byPid) this.host.programStarted(pid);
    await this.handshake({ local: this.byPid });
    await configure();
    await this.resume('continue', MAIN_THREAD);
  }

  protected override onEvent(event: AgentEvent): void {
    if (event.event === 'finished') this.#exiting = true;
    super.onEvent(event);
  }

  protected override onClosed(): void {
    if (this.#exiting) this.host.programExited({});
    super.onClosed();
  }

  /** rdbg holds these requests until the program has stopped. */
  async #loadAgent(): Promise<number> {
    const { stackFrames } = await this.connection.request<Dap.StackTraceResponse['body']>('stackTrace', {
      threadId: MAIN_THREAD,
    });
    const frame = stackFrames.find(({ name }) => !name.startsWith('[C]'));
    const { result } = await this.connection.request<Dap.EvaluateResponse['body']>('evaluate', {
      expression: agentLoader(),
      frameId: frame?.id,
      context: 'repl',
    });
    if (/^\d+$/.test(result)) return Number(result);
    await this.connection.request('continue', { threadId: MAIN_THREAD });
    throw debuggerError(
      `This rdbg could not load Breakwater's agent: ${result}. It needs CRuby 3.1 or later.`,
    );
  }
}

/** The agent travels as source, since the program may be on another machine. */
function agentLoader(): string {
  const files = [
    'installed.rb',
    'preview.rb',
    'runners.rb',
    ...readdirSync(distPath('runtime', 'ruby', 'agent')).map((name) => `agent/${name}`),
    'takeover.rb',
  ];
  const loads = files.map((file) => {
    const source = readFileSync(distPath('runtime', 'ruby', file), 'base64');
    return `::TOPLEVEL_BINDING.eval('${source}'.unpack1('m').force_encoding('UTF-8'), '<breakwater>/${file}')`;
  });
  return `(${loads.join('; ')}) unless defined?(::BreakwaterAgent::Takeover); ::BreakwaterAgent::Takeover.start`;
}
