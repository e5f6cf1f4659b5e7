// A program that signals its process group (`kill 0`) must not reach the worker, so it gets a group of its own.
import path from 'node:path';
import type { SpawnSpec } from '../../languages/language.js';
import { isExecutable } from '../../languages/shared/executables.js';
import { platform } from '../../platform/index.js';

const PERL = '/usr/bin/perl';
const SET_GROUP =
  'setpgrp; delete $ENV{PERL_BADLANG}; exec {$ARGV[0]} @ARGV; print STDERR "$ARGV[0]: $!\\n"; exit 127';

/**
 * Node has no `setpgid`. Its `detached` calls `setsid`, after which the program's own `setpgrp()` fails, so that
 * is the second choice. Perl replaces itself with the command, which keeps the pid.
 */
export function inOwnGroup(spec: SpawnSpec): SpawnSpec & { detached: boolean } {
  if (!platform.hasSignals) return { ...spec, detached: false };
  // A file that cannot run is left to `spawn`, whose error says why.
  if (!isExecutable(PERL) || !isExecutable(path.resolve(spec.cwd, spec.file)))
    return { ...spec, detached: true };
  return {
    ...spec,
    file: PERL,
    // -t ignores the user's PERL5OPT. -X and PERL_BADLANG keep Perl's warnings out of the program's output.
    args: ['-tX', '-e', SET_GROUP, '--', path.resolve(spec.cwd, spec.file), ...spec.args],
    env: { ...spec.env, PERL_BADLANG: '0' },
    detached: false,
  };
}
