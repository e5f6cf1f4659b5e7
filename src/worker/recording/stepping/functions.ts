// The project's functions: as the driver lists them, or else as they are met on the stack.
import path from 'node:path';
import type { DriverFrame } from '../../../languages/driver.js';
import type { CodeFunction, EntryWatch, ProjectCode, TestRunner } from '../../../languages/project-code.js';
import type { RecordedFunction, RecordedStatement } from '../../../protocol/recording.js';
import { isInside, realPath } from '../../../support/paths.js';
import type { EventFile } from './event-file.js';
import { Outline } from './outline.js';

const TEST_FILE = /(?:^|\/)(?:tests?|spec)(?:\/|[_.-])|[_.-](?:unit)?tests?\.\w+$/;
const C_FILE = /\.[ch](?:c|h|pp|xx)?$/;

export interface ProjectFunction extends RecordedFunction {
  /** Its place in the driver's list. */
  index: number;
  /** In the recording, for the function and for the branch into it. */
  id: number;
  outline: Outline;
  statements?: RecordedStatement[];
}

export class Functions {
  #listed: CodeFunction[] = [];
  #runner: TestRunner | undefined;
  readonly #declared = new Map<number, ProjectFunction>();
  readonly #outlines = new Map<string, Outline>();
  readonly #watched = new Map<number, EntryWatch>();

  constructor(
    readonly code: ProjectCode | undefined,
    private readonly roots: string[],
    private readonly events: EventFile,
  ) {}

  get indexes(): number[] {
    return [...this.#listed.keys()];
  }

  /** Asks the driver for its list, and for the test runner that the list shows. */
  async load(onEntered: (fn: ProjectFunction) => void): Promise<TestRunner | undefined> {
    if (!this.code) return undefined;
    this.#listed = await this.code.functions(this.roots, (index) => {
      this.#watched.delete(index);
      onEntered(this.at(index));
    });
    return (this.#runner = this.code.testRunner(this.#listed));
  }

  /** It is named in the recording from its first use. */
  at(index: number): ProjectFunction {
    const known = this.#declared.get(index);
    if (known) return known;
    const listed = this.#listed[index] as CodeFunction;
    const outline = this.#outlineOf(listed.file);
    const root = this.roots.find((each) => isInside(each, listed.file)) ?? '';
    const isTopLevel = listed.line === 0;
    const line = C_FILE.test(listed.file) ? outline.headerStart(listed.line) : listed.line;
    const recorded: RecordedFunction = {
      ...listed,
      ...(isTopLevel ? { line: 1, end: outline.length, kind: 'main' } : { line, end: outline.endOf(line) }),
      test: TEST_FILE.test(path.relative(root, listed.file)) || this.#runner?.isTestCode?.(listed),
    };
    const fn = { ...recorded, index, id: index + 1, outline };
    this.#declared.set(index, fn);
    this.events.add(['function', fn.id, recorded]);
    this.events.add(['branch', fn.id, fn.id, 0, fn.line]);
    return fn;
  }

  /** The function that a frame is in, unless that is not the project's. */
  of({ function: name, file, line, library }: DriverFrame): ProjectFunction | undefined {
    if (library || file === undefined || line === undefined) return undefined;
    const real = realPath(file);
    if (!this.roots.some((root) => isInside(root, real))) return undefined;
    const outline = this.#outlineOf(real);
    if (!this.code) return this.#meet({ name, file: real, line: outline.declarationOf(name, line) ?? 0 });
    const around = [...this.#listed.entries()]
      .filter(([, each]) => each.file === real && each.line <= line && line <= outline.endOf(each.line))
      // What shares only a function's first line is a wrapper that a macro made.
      .filter(([, each]) => each.line < line || each.name === name)
      .sort(([, a], [, b]) => Number(b.name === name) - Number(a.name === name) || b.line - a.line);
    return around[0] && this.at(around[0][0]);
  }

  /** Where the driver knows which lines have code, the recording can say that a statement did not run. */
  async statementsOf(fn: ProjectFunction): Promise<RecordedStatement[]> {
    if (fn.statements) return fn.statements;
    const written = fn.outline.statements(fn.kind ? 0 : fn.line, fn.end);
    const lines = await this.code?.linesOf(fn.index);
    fn.statements = written.filter(
      ({ line, end = line }) => lines?.some((each) => line <= each && each <= end) ?? true,
    );
    if (lines) this.events.add(['statements', fn.id, fn.statements]);
    return fn.statements;
  }

  /** Tells the driver only of what changes. The entry of a test always stops. */
  async watch(mode: EntryWatch, indexes: number[]): Promise<void> {
    const changed = indexes.filter(
      (index) =>
        (this.#watched.get(index) ?? 'off') !== mode && (mode === 'stop' || !this.#runner?.tests?.has(index)),
    );
    for (const index of changed) this.#watched.set(index, mode);
    if (changed.length > 0) await this.code?.watch(mode, changed);
  }

  #meet(met: CodeFunction): ProjectFunction {
    const index = this.#listed.findIndex(
      ({ name, file, line }) => name === met.name && file === met.file && line === met.line,
    );
    return this.at(index < 0 ? this.#listed.push(met) - 1 : index);
  }

  #outlineOf(file: string): Outline {
    const outline = this.#outlines.get(file) ?? Outline.of(file);
    this.#outlines.set(file, outline);
    return outline;
  }
}
