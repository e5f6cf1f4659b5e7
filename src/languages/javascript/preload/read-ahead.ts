import type { Debugger } from 'node:inspector';
import { callOnFrame, type StepParameters } from '../adapter/agent-calls.js';

/** Tells the pauses at which a step will probably end, so that the program lists its locals while the pause travels. */
export class ReadAhead {
  #agent: string | undefined;
  #line: string | undefined;
  /** Node's own, in which no step ends. */
  readonly #internal = new Set<string>();

  sawScript({ scriptId, url }: Debugger.ScriptParsedEventDataType): void {
    if (url.startsWith('node:')) this.#internal.add(scriptId);
  }

  sawStep({ localsFrom }: StepParameters): void {
    this.#agent = localsFrom;
  }

  /** The agent has a cause of its own for the next pause. */
  cancel(): void {
    this.#agent = undefined;
  }

  /** The parameters of the `Runtime.callFunctionOn` that is worth making at this pause, if any. */
  at({ callFrames: [top], reason, hitBreakpoints = [] }: Debugger.PausedEventDataType): object | undefined {
    const [agent, before] = [this.#agent, this.#line];
    this.#agent = undefined;
    this.#line = top && `${top.location.scriptId}:${top.location.lineNumber}`;
    // At a breakpoint, the adapter may yet run an expression that changes a local.
    const plain = (reason === 'step' || reason === 'other') && hitBreakpoints.length === 0;
    if (!agent || !top || !plain || this.#line === before || this.#internal.has(top.location.scriptId))
      return undefined;
    return callOnFrame(agent, "variables('locals')", top, 0);
  }
}
