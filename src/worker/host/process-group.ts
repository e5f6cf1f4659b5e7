// A program that signals its process group (`kill 0`) must not reach the worker, so it gets a group of its own.
import path from 'node:path';
import type { SpawnSpec } from '../../languages/language.js';
import { isExecutable } from '../../languages/shared/executables.js';
import { platform } from '../../platform/index.js';

export const PERL = '/usr/bin/perl';
const EXEC = 'delete $ENV{PERL_BADLANG}; exec {$ARGV[0]} @ARGV; print STDERR "$ARGV[0]: $!\\n"; exit 127';

/** Perl that gives the controlling terminal to a process group (TIOCSPGRP). There is one only with `tty`. */
export function toForeground(group: string): string {
  return `if (open my $tty, "<", "/dev/tty") { local $SIG{TTOU} = "IGNORE"; ioctl $tty, 0x5410, my $id = pack "i", ${group} }`;
}

/**
 * Node has no `setpgid`. Its `detached` calls `setsid`, after which the program's own `setpgrp()` fails, so that
 * is the second choice. Perl replaces itself with the command, which keeps the pid.
 */
export function inOwnGroup(spec: SpawnSpec, { foreground = false } = {}): SpawnSpec & { detached: boolean } {
  if (!platform.hasSignals) return { ...spec, detached: false };
  // macOS takes these variables from any system program, and so from all that its Perl starts.
  if (Object.keys(spec.env).some((name) => name.startsWith('DYLD_'))) return { ...spec, detached: true };
  // A file that cannot run is left to `spawn`, whose error says why.
  if (!isExecutable(PERL) || !isExecutable(path.resolve(spec.cwd, spec.file)))
    return { ...spec, detached: true };
  const script = `setpgrp; ${foreground ? toForeground('$$') : ''} ${EXEC}`;
  return {
    ...spec,
    file: PERL,
    // -t ignores the user's PERL5OPT. -X and PERL_BADLANG keep Perl's warnings out of the program's output.
    args: ['-tX', '-e', script, '--', path.resolve(spec.cwd, spec.file), ...spec.args],
    env: { ...spec.env, PERL_BADLANG: '0' },
    detached: false,
  };
}
