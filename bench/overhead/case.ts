import type { Language } from '../programs.js';

/** A program that runs to its end. It prints `CPU <ms>` for its own work, once it has checked its result. */
export interface OverheadCase {
  title: string;
  language: Language;
  /** The interpreter's path. */
  runtime: string;
  file: string;
  /** One that never stops the program. */
  breakpoint?: { file: string; line: number };
  /** The runtime's arguments for a run that pays only what the runtime itself asks of a debugger. */
  floor?: string[];
  /** How many times the floor, or without one the plain run, Breakwater may take. */
  target: number;
}
