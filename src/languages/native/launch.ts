import { existsSync } from 'node:fs';
import path from 'node:path';
import { badInput, fromWire, toWire } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import type { Exit } from '../../protocol/results.js';
import type { Host, Invocation, LaunchPlan } from '../language.js';
import { commandName, findExecutable } from '../shared/executables.js';
import { PathMap } from '../shared/path-map.js';
import { hasTestHarness, readBinary, type Binary } from './binary.js';
import { anyDocTests, buildWithCargo, isRelease, type CargoPlan } from './cargo.js';
import { connect } from './connect.js';
import { Sources } from './frames.js';
import { readOptions } from './options.js';
import { findDebugger } from './toolchain.js';

/** GDB cannot record the vector instructions in glibc's string functions, nor the one in its lazy binder. */
const RECORDABLE = {
  GLIBC_TUNABLES:
    'glibc.cpu.hwcaps=-AVX,-AVX2,-AVX512F,-AVX512VL,-AVX512BW,-AVX512DQ,-AVX512CD,-BMI2,-XSAVEC,-AVX_Fast_Unaligned_Load',
  LD_BIND_NOW: '1',
};

/** Output as it is printed, and one test at a time, so that a step stays in its test. */
const RUST_TESTS = { RUST_TEST_NOCAPTURE: '1', RUST_TEST_THREADS: '1' };

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  const options = readOptions(plan.options);
  const isCargo = commandName(plan.argv[0]) === 'cargo';
  if (isCargo) host.identify('rust');
  const found = await findDebugger(options, plan, host);
  const { programs, keepsGoing, docTests }: CargoPlan = isCargo
    ? await buildWithCargo(plan, host)
    : { programs: [plan], keepsGoing: false };
  let failure: Exit | undefined;
  if (isCargo && isRelease(plan.argv))
    host.tracingLost(
      'the build is optimised, so lines may run without passing a breakpoint; leave out --release',
    );

  async function run({ argv, cwd, env }: Invocation): Promise<void> {
    const binary = binaryOf({ argv, cwd, env });
    const isRustTest = binary.language === 'rust' && (await hasTestHarness(binary.file));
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
          ...sanitizerEnv(binary, env, host),
        },
        stopOnEntry: plan.stopOnEntry,
      },
      sources: new Sources(cwd, new PathMap()),
      record: options.record,
      exited,
    });
  }

  /** As cargo does, go on to the next test program until one fails. */
  async function exited(exit: Exit): Promise<void> {
    if (exit.code !== 0) failure ??= exit;
    if ((failure && !keepsGoing) || (programs.length === 0 && !docTests)) host.programExited(failure ?? exit);
    else await runNext().catch((error: unknown) => host.fail(fromWire(toWire(error))));
  }

  async function runNext(): Promise<void> {
    const next = programs.shift();
    if (next) return run(next);
    if (!docTests || !(await anyDocTests(docTests, host))) {
      host.programExited(failure ?? { code: 0 });
    } else if (failure) {
      host.tracingLost('documentation tests were left out; run them with cargo test --doc');
      host.programExited(failure);
    } else {
      host.tracingLost('documentation tests run with no debugger; to stop in one, copy it into a #[test]');
      await host.spawnProgram(docTests);
    }
  }

  await runNext();
}

function binaryOf(invocation: Invocation): Binary {
  const [word] = invocation.argv;
  const file = findExecutable(word, invocation);
  if (file === undefined) {
    const cause = existsSync(path.resolve(invocation.cwd, word))
      ? 'is not an executable on PATH'
      : 'does not exist';
    throw badInput(`${word} ${cause}. Build the program and give its path, as in: gcc -g main.c && ./a.out`);
  }
  const binary = readBinary(file);
  if (!binary || !(binary.hasDebugInfo || word.includes('/'))) {
    throw badInput(
      `${word} is not a compiled program of yours, and the programs that it starts cannot be debugged. Give the binary itself, as in: make && ./program`,
    );
  }
  return binary;
}

/** LeakSanitizer needs ptrace for itself, and fails the program when a debugger has it. */
function sanitizerEnv(binary: Binary, env: Environment, host: Host): Environment {
  if (!binary.hasSanitizer) return {};
  host.note('Leak detection is off, since it cannot run under a debugger.');
  return { LSAN_OPTIONS: `${env.LSAN_OPTIONS ?? ''}:detect_leaks=0` };
}
