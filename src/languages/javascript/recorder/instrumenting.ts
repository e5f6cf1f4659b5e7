// Decides whether and how a file is instrumented, in the program's thread or in Node's thread for module hooks.
import { fileURLToPath } from 'node:url';
import type { RecordingRequest } from '../../../protocol/recording.js';
import { spelledAsOnDisk } from '../../../support/paths.js';
import type { Runner } from '../runners/index.js';
import { loadPrivately } from './private-realm.js';
import { projectPath } from './project.js';
import { INSERTION_START, type InstrumentOptions } from './tables.js';

type Instrumenter = typeof import('./instrument/node-instrumenter.entry.js');
export type ScriptDetails = Pick<InstrumentOptions, 'format' | 'moduleUrl' | 'columnOffset' | 'sourceMap'>;

/** A test file loads the code under test before these two runners show themselves, but names them. */
const IMPORTS_RUNNER = /^[^*/\n]*(?:from |require\()['"](node:test|tape)['"]/m;
const [IN_CHARGE, NODE_TEST_AHEAD, TAPE_AHEAD] = [1, 2, 3];

let loaded: Instrumenter | undefined;

export function instrumenter(): Instrumenter {
  return (loaded ??= loadPrivately('node-instrumenter.cjs') as Instrumenter);
}

export class Instrumenting {
  /** `runnerInCharge` holds 0 until a test runner is, or is about to be. The hooks' thread shares it. */
  constructor(
    readonly request: RecordingRequest,
    readonly runnerInCharge: Int32Array,
    private readonly note: (text: string) => void,
  ) {}

  takeCharge(): void {
    this.runnerInCharge[0] = IN_CHARGE;
  }

  /** The runner that a file has named, and that has not yet taken charge. */
  get runnerAhead(): Runner | undefined {
    if (this.runnerInCharge[0] === NODE_TEST_AHEAD)
      return { name: 'node:test', version: process.versions.node };
    return this.runnerInCharge[0] === TAPE_AHEAD ? { name: 'tape' } : undefined;
  }

  /** The file that a script's name stands for, if it is the project's. */
  fileOf(script: unknown): string | undefined {
    if (typeof script !== 'string' || script.startsWith(import.meta.dirname)) return undefined;
    const named = script.startsWith('file:///') ? fileURLToPath(script) : script.replace(/\?[^\\/]*$/, '');
    const file = spelledAsOnDisk(named);
    return projectPath(file, this.request.roots) === undefined ? undefined : file;
  }

  /** The code with its probes, or else as it is. */
  apply(code: string, script: unknown, details: ScriptDetails): string {
    const file = this.fileOf(script);
    if (file === undefined || typeof code !== 'string' || code.includes(`${INSERTION_START}function $bwLoad`))
      return code;
    const { roots, detail } = this.request;
    const named = IMPORTS_RUNNER.exec(code)?.[1];
    if (named && this.runnerInCharge[0] === 0)
      this.runnerInCharge[0] = named === 'tape' ? TAPE_AHEAD : NODE_TEST_AHEAD;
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
