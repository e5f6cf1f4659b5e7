// Each package's tests are a program of their own, and one launch debugs one program.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { badInput, buildFailed } from '../../../protocol/errors.js';
import { realPath } from '../../../support/paths.js';
import { shellJoin } from '../../../support/text.js';
import type { ToolResult } from '../../language.js';
import type { GoCommand } from './parse.js';

const LISTED = 8;
const LIST_FORMAT = '{{.Dir}}{{range .TestGoFiles}}\t{{.}}{{end}}{{range .XTestGoFiles}}\t{{.}}{{end}}';

export interface GoTool {
  cwd: string;
  run(args: string[]): Promise<ToolResult>;
}

export interface TestPackage {
  /** Where its tests run. */
  folder: string;
  targets: string[];
  /** The command would have run tests of other packages too. */
  isPartial?: boolean;
}

interface Candidate {
  folder: string;
  testFiles: string[];
}

/** Whether `-run` selects any of its tests. Go's patterns are JavaScript's, but for rare forms. */
function hasTest({ folder, testFiles }: Candidate, pattern: string): boolean {
  const names = testFiles.flatMap(
    (file) =>
      readFileSync(path.join(folder, file), 'utf8').match(/(?<=^func )(Test|Example|Fuzz)\w*/gm) ?? [],
  );
  try {
    const topLevel = new RegExp(pattern.replace(/\/[^|]*/g, ''));
    return names.some((name) => topLevel.test(name));
  } catch {
    return true;
  }
}

export async function chooseTestPackage(
  command: GoCommand,
  go: GoTool,
  breakpointFiles: readonly string[],
): Promise<TestPackage> {
  const { targets, args, buildFlags } = command;
  const first = path.resolve(go.cwd, targets[0] ?? '.');
  if (first.endsWith('.go')) return { folder: path.dirname(first), targets };
  if (targets.length === 1 && /^[./]/.test(targets[0] ?? '') && existsSync(first))
    return { folder: first, targets };

  const listed = await go.run(['list', '-e', '-f', LIST_FORMAT, ...buildFlags, ...targets]);
  if (listed.code !== 0) throw buildFailed(listed.stderr.trim());
  let candidates = listed.stdout
    .split(/\r?\n/)
    .map((line) => line.split('\t'))
    .map(([folder = '', ...testFiles]) => ({ folder, testFiles }))
    .filter(({ testFiles }) => testFiles.length > 0);
  if (candidates.length === 0)
    throw badInput(`There are no test files in ${targets.join(' ')}. Check the path and cwd.`);

  const pattern = args.findLast((arg) => arg.startsWith('-test.run='))?.replace('-test.run=', '');
  if (pattern !== undefined && candidates.length > 1) {
    const matching = candidates.filter((candidate) => hasTest(candidate, pattern));
    if (matching.length > 0) candidates = matching;
  }
  const folders = new Set(breakpointFiles.map((file) => path.dirname(file)));
  const marked = candidates.filter(({ folder }) => folders.has(realPath(folder)));
  const [chosen, another] = marked.length > 0 ? marked : candidates;
  if (chosen && !another)
    return { folder: chosen.folder, targets: [chosen.folder], isPartial: candidates.length > 1 };

  const names = candidates.map(({ folder }) => `./${path.relative(go.cwd, folder)}`);
  const call = shellJoin([
    'go',
    'test',
    ...buildFlags,
    names[0] ?? '.',
    ...args.map((arg) => arg.replace(/^-test\./, '-')),
  ]);
  throw badInput(
    `Tests are debugged one package at a time, and this names ${names.length}: ${names.slice(0, LISTED).join(' ')}${names.length > LISTED ? ' …' : ''}. Launch one, as in: ${call}`,
  );
}
