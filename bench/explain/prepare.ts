// Makes a project with one bug in it.
import {
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import type { Bug } from './bugs.js';
import { nodeModules, pythonEnvironment, release, run, STORE } from './releases.js';

export interface Project {
  cwd: string;
  command: string;
}

/** The folder stays, and is used again. Edits made in it by hand are undone. */
export function prepare(bug: Bug): Project {
  const folder = path.join(STORE, 'bugs', bug.id);
  const madeFrom = `${folder}.json`;
  if (existsSync(folder) && existsSync(madeFrom) && readFileSync(madeFrom, 'utf8') === JSON.stringify(bug)) {
    run(folder, 'git', 'reset', '--quiet', '--hard');
  } else {
    make(bug, folder);
    writeFileSync(madeFrom, JSON.stringify(bug));
  }
  const command = bug.language === 'python' ? `PYTHONPATH=src:. ${bug.command}` : bug.command;
  return { cwd: realpathSync(folder), command };
}

function make(bug: Bug, folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  cpSync(release(bug, bug.new), folder, { recursive: true });
  putIn(bug, path.join(folder, bug.file));
  if (bug.language === 'python') symlinkSync(pythonEnvironment(), path.join(folder, '.venv'));
  if (bug.language === 'javascript') symlinkSync(nodeModules(bug), path.join(folder, 'node_modules'));
  // `explain` weighs uncommitted changes, which would give the bug away.
  const git = ['-c', 'user.name=bench', '-c', 'user.email=bench@localhost', '-c', 'core.safecrlf=false'];
  run(folder, 'git', 'init', '--quiet');
  run(folder, 'git', ...git, 'add', '--all', '--force');
  run(folder, 'git', ...git, 'commit', '--quiet', '--no-gpg-sign', '--no-verify', '--message', 'Release');
  if (bug.build !== undefined) run(folder, 'sh', '-c', bug.build);
}

function putIn(bug: Bug, file: string): void {
  const lines = readFileSync(file, 'utf8').split('\n');
  if ('edit' in bug) {
    const [line, start, end, text] = bug.edit;
    const before = lines[line - 1] ?? '';
    lines[line - 1] = before.slice(0, start) + text + before.slice(end);
  } else {
    const old = readFileSync(path.join(release(bug, bug.old), bug.oldFile), 'utf8').split('\n');
    lines.splice(bug.replace[0], bug.replace[1] - bug.replace[0], ...old.slice(...bug.with));
  }
  writeFileSync(file, lines.join('\n'));
}
