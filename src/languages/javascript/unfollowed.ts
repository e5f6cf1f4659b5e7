// Node processes that do not join: those that say so, and those that a script or another command may start.
import { existsSync, readFileSync, rmSync, watch, writeFileSync } from 'node:fs';
import { platform } from '../../platform/index.js';
import { ignore } from '../../support/async.js';
import { clip } from '../../support/text.js';
import type { Host, LaunchPlan } from '../language.js';
import { findExecutable } from '../shared/executables.js';
import { scriptsBehind, whyNotJoining, wordsOf, type Scripts } from '../shared/wrapper-scripts.js';
import { isNode, recognises } from './commands.js';
import type { OtherCommand } from './preload/not-debugged.js';
import { sessionFile } from './preload/variables.js';

/** Ways for a script to come to Node without the one that stands first on PATH. */
const PASSES_SHIM = /bin\/node(js)?\b|\bPATH *:?=|\b(nvm|fnm) |\benv +-|exec[Pp]ath/;

/** Why these scripts may start a Node that does not join, as a clause. */
export function whyUnfollowed(scripts: Scripts): string | undefined {
  return mayPassShim(scripts) ? whyNotJoining(scripts, ['NODE_OPTIONS']) : undefined;
}

function mayPassShim({ text, unread }: Scripts): boolean {
  return !platform.hasPosixShell || unread !== undefined || PASSES_SHIM.test(text);
}

function mayHideNode({ argv, cwd, hasPreload, hasShim }: OtherCommand, { env }: LaunchPlan): boolean {
  const scripts = scriptsBehind(argv, cwd);
  if (hasPreload && whyNotJoining(scripts, ['NODE_OPTIONS']) === undefined) return false;
  if (hasShim && !mayPassShim(scripts)) return false;
  const runsNode = (word: string): boolean =>
    isNode(word) ||
    (findExecutable(word, { cwd, env }) !== undefined && recognises({ argv: [word], cwd, env }));
  return scripts.unread !== undefined || wordsOf(scripts.text).some(runsNode);
}

/**
 * Passes on what the preloads have written. `onDoubt` hears of the first command that may have hidden a Node. The
 * function returned looks at once.
 */
export function watchUnfollowed(
  socket: string,
  plan: LaunchPlan,
  host: Host,
  onDoubt: (cause: string) => void,
): () => void {
  const file = sessionFile(socket, 'not-debugged');
  const told = new Set<string>();
  let inDoubt = false;

  function take(line: string): void {
    if (!line.startsWith('{')) return host.tracingLost(line);
    const command = JSON.parse(line) as OtherCommand;
    if (inDoubt || !mayHideNode(command, plan)) return;
    inDoubt = true;
    const shown = clip(command.argv.join(' ').replace(/\s+/g, ' '), 60);
    onDoubt(`the program ran "${shown}", which may have started Node without NODE_OPTIONS`);
  }

  function read(): void {
    // What follows the last line end is still being written.
    for (const line of existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []) {
      if (told.has(line)) continue;
      told.add(line);
      take(line);
    }
  }

  writeFileSync(file, '');
  const watcher = watch(file, read).on('error', ignore);
  host.defer(() => {
    watcher.close();
    for (const each of [file, sessionFile(socket, 'output')]) rmSync(each, { force: true });
  });
  return read;
}
