// Asks git where the project begins, and what has changed in it since the last commit.
import path from 'node:path';
import type { Host, Invocation } from '../../languages/language.js';
import { findExecutable } from '../../languages/shared/executables.js';
import type { UncommittedChanges } from '../../protocol/recording.js';
import { ignore } from '../../support/async.js';
import { realPath } from '../../support/paths.js';

const GIT_MS = 5000;
/** A file's header, or a hunk's with the start and length of its new side. */
const HEADER =
  /^diff --git .*\n(?:(?!diff --git |@@).*\n)*?\+\+\+ b\/(.*?)\t?$|^@@ -\S+ \+(\d+)(?:,(\d+))? @@/gm;

type Git = (...args: string[]) => Promise<string | undefined>;

/** Gives undefined where there is no git or no repository: the ranking then does without. */
export function gitIn({ cwd, env }: Invocation, host: Host): Git {
  const file = findExecutable('git', { cwd, env });
  return async (...args) => {
    if (!file) return undefined;
    // Neither lock the index nor start a file monitor: this only reads.
    const options = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'core.quotepath=false'];
    const result = await host.run({ file, args: [...options, ...args], cwd, env }, GIT_MS).catch(ignore);
    return result?.code === 0 ? result.stdout : undefined;
  };
}

export async function repositoryRoot(git: Git): Promise<string | undefined> {
  const root = (await git('rev-parse', '--show-toplevel'))?.replace(/\n$/, '');
  return root && realPath(root);
}

export async function uncommittedChanges(git: Git, root: string): Promise<UncommittedChanges> {
  const [diff, untracked] = await Promise.all([
    git('-C', root, 'diff-index', '--patch', '--unified=0', '--ignore-space-at-eol', 'HEAD'),
    git('-C', root, 'ls-files', '--others', '--exclude-standard', '-z'),
  ]);
  // With no commit at all, everything is new and that sets nothing apart.
  if (diff === undefined) return {};
  const added = (untracked ?? '').split('\0').filter(Boolean);
  return {
    ...Object.fromEntries(added.map((file) => [path.join(root, file), 'new'])),
    ...changedLines(diff, root),
  };
}

export function changedLines(diff: string, root: string): UncommittedChanges {
  const changes: UncommittedChanges = {};
  let ranges: [number, number][] = [];
  for (const [, file, start, length = '1'] of diff.matchAll(HEADER)) {
    if (file !== undefined) changes[path.join(root, file)] = ranges = [];
    else if (Number(length) > 0) ranges.push([Number(start), Number(start) + Number(length) - 1]);
    // Lines that were only removed stood between these two. A deleted file has neither.
    else if (Number(start) > 0) ranges.push([Number(start), Number(start) + 1]);
  }
  return changes;
}
