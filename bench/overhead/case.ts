import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { BreakpointSpec } from '../../src/protocol/breakpoints.js';
import { linesWith } from '../programs.js';
import type { Workbench } from '../workbench.js';

export type OverheadLanguage = 'python' | 'javascript' | 'go' | 'java' | 'ruby';

/** The most that Breakwater may take: so many times another run, or so much more than the plain run for each hit. */
export type Target = { times: number; of: 'plain' | 'floor' } | { microsecondsPerHit: number };

/** A program that runs to its end. Once it has checked its result, it prints `TOOK <time> ms` for its own work. */
export interface OverheadCase {
  title: string;
  language: OverheadLanguage;
  /** The source file that the program starts in. It runs in that file's folder. */
  file: string;
  /** The command, for the plain run and for Breakwater. */
  argv: string[];
  /** One that never stops the program. */
  breakpoint?: BreakpointSpec;
  /** How often the program reaches the breakpoint. The default is never. */
  passes?: number;
  /** The command for a run that pays only what the runtime itself asks of a debugger. */
  floor?: string[];
  /** Why the peer does not run it, as the table says it. */
  noPeer?: string;
  target?: Target;
}

/** Copies a language's programs to the workbench, and gives their folder. */
export function copyPrograms({ root, folder }: Workbench, language: OverheadLanguage): string {
  const project = path.join(folder, `overhead-${language}`);
  cpSync(path.join(root, 'bench/overhead', language), project, { recursive: true });
  return project;
}

export function lineWith(file: string, text: string): { file: string; line: number } {
  const [line] = linesWith(readFileSync(file, 'utf8'), text);
  if (line === undefined) throw new Error(`No line of ${file} holds ${text}`);
  return { file, line };
}
