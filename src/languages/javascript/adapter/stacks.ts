import type { Debugger } from 'node:inspector';
import path from 'node:path';
import type { AgentFrame } from '../../agent/protocol.js';
import {
  AGENT_URL,
  isUserScript,
  type KeptFrame,
  type RawCaller,
  type RawFrame,
  type RawStack,
} from './agent/contract.js';
import type { Place, Script, Scripts } from './script.js';
import { fileOf, type ToLocal } from './source-map.js';

export type Paused = Debugger.PausedEventDataType;

/** A frame as the caller sees it. */
export interface ShownFrame extends Partial<Place> {
  name: string;
  /** Absent where the frame is known only from an error's text. */
  raw?: RawFrame;
  /** Where its variables are: in a paused frame, or in the copy that the agent took at a throw. */
  values?: Debugger.CallFrame | KeptFrame;
}

const MAX_EARLIER = 100;
const SHOWN_EARLIER = 10;

export function isLive(values: ShownFrame['values']): values is Debugger.CallFrame {
  return values !== undefined && 'callFrameId' in values;
}

export function isThrow({ reason }: Paused): boolean {
  return reason === 'exception' || reason === 'promiseRejection';
}

function rawFrame({ functionName, location }: Debugger.CallFrame): RawFrame {
  return [functionName, location.scriptId, location.lineNumber, location.columnNumber ?? 0];
}

export function rawStack({ callFrames, asyncStackTrace }: Paused): RawStack {
  const earlier: RawFrame[] = [];
  for (let part = asyncStackTrace; part; part = part.parent) {
    for (const frame of part.callFrames) {
      earlier.push([frame.functionName, frame.scriptId, frame.lineNumber, frame.columnNumber]);
    }
  }
  return { frames: callFrames.map(rawFrame), earlier: earlier.slice(0, MAX_EARLIER) };
}

export function toAgentFrame<Id>(
  { name, file, line, library, raw }: ShownFrame,
  id: Id,
): Omit<AgentFrame, 'id'> & { id: Id } {
  const inNoFile = raw && file !== undefined && !path.isAbsolute(file);
  return {
    id,
    function: name,
    file,
    line,
    library: library ?? true,
    sourceReference: inNoFile ? Number(raw[1]) : undefined,
  };
}

/** Turns V8's frames into the caller's: source-mapped, with the calls that scheduled them beneath. */
export class Stacks {
  readonly #byUrl = new Map<string, Script | undefined>();

  constructor(
    private readonly scripts: Scripts,
    private readonly toLocal: ToLocal,
  ) {}

  /** `source` has the variables: the paused frames, or the number of the error with which they were kept. */
  show({ frames, earlier }: RawStack, source: Debugger.CallFrame[] | number): ShownFrame[] {
    const present = frames.map((raw, index) => ({
      ...this.#frame(raw),
      values: typeof source === 'number' ? { error: source, index } : source[index],
    }));
    const before = earlier
      .map((raw) => this.#frame(raw))
      .filter(({ library }) => !library)
      .slice(0, SHOWN_EARLIER);
    return [
      ...present.filter(({ file }) => file !== AGENT_URL),
      ...before.map((frame) => ({ ...frame, name: `async ${frame.name}` })),
    ];
  }

  /** The frames that an error's `stack` names. */
  parse(stack = ''): ShownFrame[] {
    const matches = [...stack.matchAll(/^\s+at (?:(.+?) \()?(?:async )?([^\n]+?):(\d+):(\d+)\)?$/gm)];
    return matches
      .filter(([, , url]) => url !== AGENT_URL)
      .map(([, name, url = '', line, column]) => {
        const position = { lineNumber: Number(line) - 1, columnNumber: Number(column) - 1 };
        const file = fileOf(url, this.toLocal);
        const script = file === undefined ? undefined : this.#scriptOf(file);
        // A tool that compiles a file under its own name also corrects its stack traces.
        const corrected = script?.map?.files.includes(file ?? '') ?? true;
        const place = script && !corrected ? script.place(position) : undefined;
        const library = file === undefined || !isUserScript(file);
        return { name: name ?? '(anonymous)', file: file ?? url, line: Number(line), library, ...place };
      });
  }

  caller({ name, url, line, column }: RawCaller): { function: string; file?: string; line?: number } {
    if (!this.#byUrl.has(url)) {
      const file = fileOf(url, this.toLocal);
      this.#byUrl.set(
        url,
        file === undefined
          ? undefined
          : [...this.scripts.values()].findLast((script) => script.file === file),
      );
    }
    const place = this.#byUrl.get(url)?.place({ lineNumber: line - 1, columnNumber: column - 1 });
    return { function: name || '(anonymous)', file: place?.file ?? url, line: place?.line ?? line };
  }

  #scriptOf(file: string): Script | undefined {
    return [...this.scripts.values()].find((script) => script.user && script.file === file);
  }

  #frame(raw: RawFrame): ShownFrame {
    const [name, scriptId, lineNumber, columnNumber] = raw;
    const place = this.scripts.get(scriptId)?.place({ lineNumber, columnNumber });
    return {
      name: name || '(anonymous)',
      raw,
      ...(place ?? { file: '<eval>', line: lineNumber + 1, library: true }),
    };
  }
}
