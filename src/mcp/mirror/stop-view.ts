import path from 'node:path';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { wrongState } from '../../protocol/errors.js';
import type { FrameAddress } from '../../protocol/messages.js';
import type { Variable } from '../../protocol/results.js';
import type { DebugSession } from '../../session/debug-session.js';
import { askPaused } from '../../session/requests.js';

export type Sanitiser = <T>(result: T) => T;

const FRAMES = 200;
const OPEN = { depth: 3, count: 100, timeoutMs: 2000 };
/** Only a bare name is ever evaluated, so a viewer cannot make the program do anything. */
const BARE_NAME = /^[$@]?[\p{L}_][\p{L}\p{N}_]*$/u;
const MAY_HAVE_CHILDREN = /^[^'"].*[[{(<]|^[[{(<]/;

/** One stop in DAP's terms. Its ids are valid only at that stop. */
export class StopView {
  readonly #frames: FrameAddress[] = [];
  readonly #lists: (() => Promise<Dap.Variable[]>)[] = [];

  constructor(
    private readonly session: DebugSession,
    private readonly safe: Sanitiser,
  ) {}

  /** A running program is not sampled, since that may pause it. */
  async threads(): Promise<Dap.ThreadsResponse['body']> {
    const { phase } = this.session;
    if (phase.state !== 'paused') return { threads: [{ id: 1, name: phase.state }] };
    const { threads = [] } = this.safe(await askPaused(this.session, 'sample', {}));
    const all = threads.flatMap(({ ids, names }) => ids.map((id, at) => ({ id, name: names[at] ?? '' })));
    const { thread } = phase.snapshot.stop;
    return { threads: all.some(({ id }) => id === thread) ? all : [{ id: thread, name: 'paused' }, ...all] };
  }

  async stack(thread: number, start: number, levels: number): Promise<Dap.StackTraceResponse['body']> {
    const count = Math.min(levels || FRAMES, FRAMES);
    const { frames, depth } = this.safe(await askPaused(this.session, 'stack', { thread, start, count }));
    const stackFrames = frames.map(({ index, file, line = 0, library, ...frame }): Dap.StackFrame => ({
      id: this.#frames.push({ thread, frame: index }),
      name: frame.function,
      source:
        file !== undefined && path.isAbsolute(file) ? { name: path.basename(file), path: file } : undefined,
      line,
      column: line > 0 ? 1 : 0,
      presentationHint: library ? 'subtle' : 'normal',
    }));
    return { stackFrames, totalFrames: depth };
  }

  scopes(frameId: number): Dap.ScopesResponse['body'] {
    const address = this.#frames[frameId - 1] ?? stale();
    const scope = (name: string, kind: 'locals' | 'globals'): Dap.Scope => ({
      name,
      expensive: kind === 'globals',
      variablesReference: this.#lists.push(async () => {
        const variables = this.safe(await askPaused(this.session, 'variables', { ...address, scope: kind }));
        return variables.map((variable) => this.#root(variable, address));
      }),
    });
    return { scopes: [scope('Locals', 'locals'), scope('Globals', 'globals')] };
  }

  async variables(reference: number): Promise<Dap.VariablesResponse['body']> {
    return { variables: await (this.#lists[reference - 1] ?? stale())() };
  }

  #root({ name, value, type }: Variable, address: FrameAddress): Dap.Variable {
    const open = async (): Promise<Dap.Variable[]> => {
      const [result] = this.safe(
        await askPaused(this.session, 'evaluate', { ...address, ...OPEN, expressions: [name] }),
      );
      return this.#children(result?.children ?? [], result?.total);
    };
    const opens = BARE_NAME.test(name) && MAY_HAVE_CHILDREN.test(value);
    return { name, value, type, variablesReference: opens ? this.#lists.push(open) : 0 };
  }

  #children(children: Variable[], total = children.length): Dap.Variable[] {
    const listed = children.map(({ name, value, type, children: own, total: count }) => ({
      name,
      value,
      type,
      variablesReference: own?.length
        ? this.#lists.push(() => Promise.resolve(this.#children(own, count)))
        : 0,
    }));
    const more = { name: '…', value: `${total - children.length} more`, variablesReference: 0 };
    return total > children.length ? [...listed, more] : listed;
  }
}

function stale(): never {
  throw wrongState('The program has moved on since that stop. Ask for the stack again.');
}
