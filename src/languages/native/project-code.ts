// The project's functions, and breakpoints on their entries, for the stepping recorder. The agent's half is project.py.
import path from 'node:path';
import { isInside } from '../../support/paths.js';
import type { Driver } from '../driver.js';
import type { CodeFunction, EntryWatch, ProjectCode, TestRunner } from '../project-code.js';
import type { Sources } from './frames.js';
import { findTestRunner, headerLine, isGenerated, isRunnersOwn } from './test-runners.js';

interface ListedFunction extends CodeFunction {
  lines: number[];
}

export class NativeProjectCode implements ProjectCode {
  readonly resultsAfter = 'step_out';
  onEntered: ((index: number) => void) | undefined;
  #functions: ListedFunction[] = [];
  /** With those of a test runner that is compiled as part of the project. */
  #all: ListedFunction[] = [];

  constructor(
    private readonly driver: Driver,
    private readonly request: <Result>(method: string, args: object) => Promise<Result>,
    private readonly sources: Sources,
  ) {}

  async functions(roots: string[], onEntered: (index: number) => void): Promise<CodeFunction[]> {
    this.onEntered = onEntered;
    const files = (await this.request<string[]>('sourceFiles', {})).filter((recorded) => {
      const { file, library } = this.sources.locate(recorded);
      return !library && path.isAbsolute(file) && roots.some((root) => isInside(root, file));
    });
    const listed = await this.request<ListedFunction[]>('projectFunctions', { files });
    this.#all = listed
      .map((fn) => ({ ...fn, file: this.sources.locate(fn.file).file }))
      .map((fn) => ({ ...fn, line: headerLine(fn) }));
    const isOwn = (fn: ListedFunction): boolean => !isRunnersOwn(fn) && !isGenerated(fn, this.#all);
    const kept = [...this.#all.keys()].filter((index) => isOwn(this.#all[index] as ListedFunction));
    await this.request('keepFunctions', { indexes: kept });
    this.#functions = kept.map((index) => this.#all[index] as ListedFunction);
    return this.#functions.map(({ name, file, line }) => ({ name, file, line }));
  }

  linesOf(index: number): Promise<number[]> {
    return Promise.resolve(this.#functions[index]?.lines ?? []);
  }

  watch(mode: EntryWatch, indexes: number[]): Promise<void> {
    return this.request('watchEntries', { mode, indexes });
  }

  testRunner(functions: CodeFunction[]): TestRunner | undefined {
    return findTestRunner(functions, this.#all, this.driver);
  }
}
