// Decides whether and how a file is instrumented, in the program's thread or in Node's thread for module hooks.
import { fileURLToPath } from 'node:url';
import type { RecordingRequest } from '../../../protocol/recording.js';
import { loadPrivately } from './private-realm.js';
import { projectPath } from './project.js';
import { INSERTION_START, type InstrumentOptions } from './tables.js';

type Instrumenter = typeof import('./instrument/node-instrumenter.entry.js');
export type ScriptDetails = Pick<InstrumentOptions, 'format' | 'moduleUrl' | 'columnOffset' | 'sourceMap'>;

let loaded: Instrumenter | undefined;

export function instrumenter(): Instrumenter {
  return (loaded ??= loadPrivately('node-instrumenter.cjs') as Instrumenter);
}

export class Instrumenting {
  /** `runnerInCharge` holds 1 once a test runner is. The hooks' thread shares it. */
  constructor(
    readonly request: RecordingRequest,
    readonly runnerInCharge: Int32Array,
    private readonly note: (text: string) => void,
  ) {}

  /** The file that a script's name stands for, if it is the project's. */
  fileOf(script: unknown): string | undefined {
    if (typeof script !== 'string' || script.startsWith(import.meta.dirname)) return undefined;
    const file = script.startsWith('file:///') ? fileURLToPath(script) : script.replace(/\?[^\\/]*$/, '');
    return projectPath(file, this.request.roots) === undefined ? undefined : file;
  }

  /** The code with its probes, or else as it is. */
  apply(code: string, script: unknown, details: ScriptDetails): string {
    const file = this.fileOf(script);
    if (file === undefined || typeof code !== 'string' || code.includes(`${INSERTION_START}function $bwLoad`))
      return code;
    const { roots, detail } = this.request;
    const values = detail.kind !== 'none' || this.runnerInCharge[0] === 0;
    const mayRethrow = detail.kind === 'test' || detail.kind === 'tests';
    try {
      return instrumenter().instrument(code, {
        script: script as string,
        file,
        roots,
        values,
        mayRethrow,
        ...details,
      });
    } catch (error) {
      this.note(`${file} is not recorded: ${(error as Error).message}.`);
      return code;
    }
  }
}
