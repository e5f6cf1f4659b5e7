// Reads the table of what differs between languages, in docs/languages.md.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Capability } from '../../../src/protocol/capabilities.js';
import { ROOT } from '../../support/environment.js';
import type { LanguageRow } from '../../support/language-row.js';

const HEADINGS = {
  traceResults: '`trace` gives results',
  recordsWithoutStop: 'A record needs no stop',
  dataBreakpoints: 'Data breakpoints',
  reverse: '`step_back`, `reverse`',
  memory: '`memory`, `disassembly`',
  reload: '`reload`',
  wildcards: '`Cart.*` as a `function`',
  testEvents: '`test` limits breakpoints',
} satisfies Partial<Record<Capability, string>>;

export const TABULATED = Object.keys(HEADINGS) as (keyof typeof HEADINGS)[];

const [header, ...table] = readFileSync(path.join(ROOT, 'docs/languages.md'), 'utf8')
  .split('## What differs')[1]!
  .split('\n')
  .filter((line) => line.startsWith('|'))
  .map((line) => line.split('|').map((cell) => cell.trim()));

/** Undefined for a declared debugger, which has no column. A cell that names GDB holds for GDB alone. */
export function documentedCapabilities({ language, title }: LanguageRow) {
  if (title.startsWith('declared')) return undefined;
  const column = header!.findIndex((cell) =>
    cell.toLowerCase().replace('c++', 'cpp').split(', ').includes(language),
  );
  return TABULATED.filter((capability) => {
    const cell = table.find(([, heading]) => heading === HEADINGS[capability])?.[column];
    if (!cell) throw new Error(`docs/languages.md has no cell for ${language} and ${capability}`);
    return cell === 'GDB' ? title.endsWith('(gdb)') : cell !== 'no';
  });
}
