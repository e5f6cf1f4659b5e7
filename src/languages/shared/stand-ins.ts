// `PYTHONPATH=src pytest` in a Makefile would start a process that never connects. So commands of those names stand
// first on PATH, put Breakwater's part of the variable back, and become the real ones.
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../../platform/index.js';
import type { Environment } from '../../protocol/messages.js';
import { shellJoin } from '../../support/text.js';
import type { Host, Invocation, SpawnSpec } from '../language.js';
import { findExecutable } from './executables.js';
import { replaces, whyNotJoining, wordsOf, type Scripts } from './wrapper-scripts.js';

/** How a language's processes come to connect. */
export interface Joining {
  /** A list, whose first entry is Breakwater's. */
  variable: string;
  separator: string;
  /** What else a process needs. */
  others: Environment;
  /** The names by which a `#!` line may ask for the interpreter. */
  interpreters: string[];
  recognises: (invocation: Invocation) => boolean;
}

/** The environment for a wrapper. It is unchanged unless a script replaces the variable: builds store what they find on PATH. */
export function withStandIns(
  { cwd, env }: SpawnSpec,
  scripts: Scripts,
  joining: Joining,
  host: Host,
): Environment {
  const cause = whyNotJoining(scripts, [joining.variable]);
  // A command that is named by its path passes the stand-ins by.
  if (cause !== undefined) host.mayHaveMissed(cause);
  if (!platform.hasPosixShell || !replaces(scripts.text, joining.variable)) return env;

  const folder = path.join(host.scratch, 'stand-ins');
  mkdirSync(folder, { recursive: true });
  const script = standInScript(folder, joining, env);
  for (const name of new Set([...joining.interpreters, ...wordsOf(scripts.text)])) {
    const isCommand = !name.includes('/') && findExecutable(name, { cwd, env }) !== undefined;
    if (isCommand && joining.recognises({ argv: [name], cwd, env }))
      writeFileSync(path.join(folder, name), script, { mode: 0o700 });
  }
  return { ...env, PATH: [folder, env.PATH].filter(Boolean).join(path.delimiter) };
}

/** It leaves PATH first, or a version manager's shim would come back to it for ever. */
function standInScript(folder: string, { variable, separator, others }: Joining, env: Environment): string {
  const [entry = ''] = (env[variable] ?? '').split(separator);
  const exported = Object.entries(others).map(([name, value]) => `${name}=${shellJoin([value])}`);
  return `#!/bin/sh
bw_entry=${shellJoin([entry])} bw_folder=${shellJoin([folder])} bw_path=:$PATH:
case $${variable} in *"$bw_entry"*) ;; *) ${variable}="$bw_entry\${${variable}:+${separator}$${variable}}" ;; esac
export ${variable} ${exported.join(' ')}
while case $bw_path in *":$bw_folder:"*) ;; *) false ;; esac; do
  bw_path=\${bw_path%%":$bw_folder:"*}:\${bw_path#*":$bw_folder:"}
done
bw_path=\${bw_path#:}
PATH=\${bw_path%:}
exec "\${0##*/}" "$@"
`;
}
