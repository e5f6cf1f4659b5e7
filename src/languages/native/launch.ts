import { existsSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../../platform/index.js';
import { badInput } from '../../protocol/errors.js';
import type { Host, Invocation, LaunchPlan } from '../language.js';
import { commandName, findExecutable } from '../shared/executables.js';
import { PathMap } from '../shared/path-map.js';
import { isWrapper } from '../shared/wrapper-names.js';
import { hasTestHarness, readBinary, type Binary } from './binary.js';
import { buildWithCargo, isCargoRun, isRelease } from './cargo.js';
import { connect } from './connect.js';
import { NO_LEAK_DETECTION, RECORDABLE, RUST_TESTS, withoutLeakDetection } from './environment.js';
import { Sources } from './frames.js';
import { readOptions } from './options.js';
import { findDebugger } from './toolchain.js';

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  const options = readOptions(plan.options);
  const isCargo = commandName(plan.argv[0]) === 'cargo';
  if (isCargo) host.identify('rust');
  const found = await findDebugger(options, plan, host);
  if (isCargo && isRelease(plan.argv))
    host.tracingLost(
      'the build is optimised, so lines may run without passing a breakpoint; leave out --release',
    );

  const wrapped = async (): Promise<void> =>
    (await import('./wrapped.js')).launchWrapped(plan, found, options, host);
  if (isCargo && !isCargoRun(plan.argv) && platform.hasProcfs) return wrapped();
  const program = isCargo ? await buildWithCargo(plan, host) : plan;
  const binary = binaryOf(program);
  if (!binary) return wrapped();

  const { argv, cwd, env } = program;
  const isRustTest = binary.language === 'rust' && (await hasTestHarness(binary.file));
  if (binary.checksLeaks) host.note(NO_LEAK_DETECTION);
  await connect(found, env, {
    host,
    binary,
    target: {
      kind: 'launch',
      argv: [binary.file, ...argv.slice(1)],
      cwd,
      env: {
        ...(isRustTest && RUST_TESTS),
        ...env,
        ...(options.record && RECORDABLE),
        ...(binary.hasSanitizer && withoutLeakDetection(env)),
      },
      stopOnEntry: plan.stopOnEntry,
    },
    sources: new Sources(cwd, new PathMap()),
    record: options.record,
    exited: (exit) => host.programExited(exit),
  });
}

/** Undefined for a wrapper: a script, or an installed tool. */
function binaryOf(invocation: Invocation): Binary | undefined {
  const [word] = invocation.argv;
  const file = findExecutable(word, invocation);
  if (file === undefined) {
    const cause = existsSync(path.resolve(invocation.cwd, word))
      ? 'is not an executable on PATH'
      : 'does not exist';
    throw badInput(`${word} ${cause}. Build the program and give its path, as in: gcc -g main.c && ./a.out`);
  }
  const binary = readBinary(file);
  if (binary?.hasDebugInfo) return binary;
  return word.includes('/') && !isWrapper(word, ['cmake', 'env']) ? binary : undefined;
}
