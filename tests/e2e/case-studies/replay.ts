// Makes the calls that stand in a case study's page, and compares the real replies with the page's.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { ROOT } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { startServer, tempDir } from '../../support/server.js';

export interface Study {
  /** Of the page in docs/case-studies, and of the folder in examples/case-studies. */
  name: string;
  /** Its tools, as `needs` takes them. */
  tools?: string[];
  /** Completes the temporary copy of that folder. */
  prepare?: (cwd: string) => void;
  /** Matches text that differs between runs, besides `ALWAYS_VARIES`. */
  varies?: RegExp[];
  /** Matches a number in a reply that later calls and replies repeat, such as a pid. */
  carried?: RegExp;
}

/** A `call` block, and the `text` block after it. */
const STEP = /^```call\n(\w+) (.*)\n```\n\n```text\n([^]*?)^```$/gm;
const ALWAYS_VARIES = [/\b\d+(\.\d+)? m?s\b/g, /\d+ library frames?/g, /(?<=[:<] )#\d+ /g];

export async function replay({ name, tools = [], prepare, varies = [], carried }: Study) {
  needs(...tools);
  const file = path.join(ROOT, 'docs/case-studies', `${name}.md`);
  const page = readFileSync(file, 'utf8');
  const steps = [...page.matchAll(STEP)];
  expect(steps.length, 'the page has calls').toBeGreaterThan(0);
  expect(steps.length, 'each call is followed by its reply').toBe(page.split('```call').length - 1);

  const cwd = tempDir();
  cpSync(path.join(ROOT, 'examples/case-studies', name), cwd, { recursive: true });
  prepare?.(cwd);
  const { call } = await startServer({ cwd, flags: [] });

  const updating = process.env.UPDATE_CASE_STUDIES === '1';
  const steady = (text: string) =>
    [...ALWAYS_VARIES, ...varies].reduce((rest, pattern) => rest.replace(pattern, '*'), text.trimEnd());
  let inThisRun = (text: string) => text;
  const blocks: string[] = [];
  for (const [, tool, written, shown] of steps) {
    const args = inThisRun(written!);
    const { text } = await call(tool!, JSON.parse(args));
    const [then, now] = [carried?.exec(shown!)?.[0], carried?.exec(text)?.[0]];
    if (then && now) inThisRun = (old) => old.replace(new RegExp(`\\b${then}\\b`, 'g'), now);
    if (!updating) expect(steady(text), `${tool} ${args}`).toBe(steady(inThisRun(shown!)));
    blocks.push(['```call', `${tool} ${args}`, '```', '', '```text', text, '```'].join('\n'));
  }
  if (updating)
    writeFileSync(
      file,
      page.replace(STEP, () => blocks.shift()!),
    );
}
