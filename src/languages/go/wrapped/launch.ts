// Runs a wrapper, or the real `go test` of several packages, and debugs each Go program of the project that it starts.
import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../../../platform/index.js';
import { fromWire, isKind, toWire } from '../../../protocol/errors.js';
import type { Environment } from '../../../protocol/messages.js';
import { distPath } from '../../../support/paths.js';
import { shellJoin } from '../../../support/text.js';
import type { Host, LaunchPlan } from '../../language.js';
import { readElf } from '../../shared/elf.js';
import { installExecHook, writeScript, type Exec } from '../../shared/exec-hook.js';
import { findExecutable } from '../../shared/executables.js';
import { hookLost, oncePerFile, projectFolders, spawnWrapper } from '../../shared/wrapper.js';
import { isGoBinary, isGoTool } from '../binary.js';
import { rewriteGoCommand, type Rewriting } from '../command/rewrite.js';
import { moduleAround } from '../module.js';
import { SERIAL_TESTS } from '../test-runner.js';
import { findGo, withoutTelemetry } from '../toolchain.js';
import type { Hello } from './messages.js';
import { StandIn, type DelveChoice } from './stand-in.js';

/** Shell scripts that take a program and its arguments. */
interface Scripts {
  go: string;
  program: string;
}

export async function launchWrapped(plan: LaunchPlan, delve: DelveChoice, host: Host): Promise<void> {
  const scripts = { go: path.join(host.scratch, 'go.sh'), program: path.join(host.scratch, 'program.sh') };
  const module = moduleAround(plan.cwd)?.name;
  const rewriting: Rewriting = {
    standIn: scripts.program,
    isOwn: (target) => /^[./]|\.go$/.test(target) || `${target}/`.startsWith(`${module}/`),
    isSerial: SERIAL_TESTS in plan.env,
  };
  const goCommand = ({ argv: [go, ...args], env }: Pick<Hello, 'argv' | 'env'>): Hello['argv'] => {
    const rewritten = rewriteGoCommand(args, env, rewriting);
    if (rewritten?.ignored.length) host.note(`Left out for debugging: ${rewritten.ignored.join(' ')}.`);
    if (rewritten) host.progress('building; the first debug build also compiles the standard library');
    return [go, ...(rewritten?.args ?? args)];
  };

  async function serve(standIn: StandIn): Promise<void> {
    const hello = await standIn.hello;
    if (hello.role === 'program') await standIn.debug(hello, delve);
    else standIn.send({ kind: 'words', text: shellJoin(goCommand(hello)) });
  }
  const address = await host.listen((socket) => {
    serve(new StandIn(socket, host)).catch((error: unknown) => host.fail(fromWire(toWire(error))));
  });
  writeScripts(scripts, address);

  const env = withoutTelemetry(plan.env);
  if (isGoTool(plan.argv[0])) {
    findGo(plan.argv[0], plan);
    return spawnWrapper({ ...plan, argv: goCommand(plan) }, env, host);
  }
  const hook = await hookPrograms(plan, scripts, rewriting, host);
  await spawnWrapper(plan, { ...env, ...goInFront(plan, scripts, host), ...hook }, host);
}

function writeScripts(scripts: Scripts, address: string): void {
  const node = shellJoin([process.execPath, distPath('go-stand-in.cjs'), address]);
  const keepOptions = 'breakwater_options=${NODE_OPTIONS-}';
  writeScript(scripts.program, [
    keepOptions,
    'unset NODE_OPTIONS',
    `exec ${node} program "$breakwater_options" "$@"`,
  ]);
  writeScript(scripts.go, [
    'case " $* " in *" run "* | *" test "*)',
    `  eval "exec $(NODE_OPTIONS= ${node} go '' "$@" </dev/null)" ;;`,
    'esac',
    'exec "$@"',
  ]);
}

/** This works where the exec hook does not: on macOS, without a C compiler, and under a statically linked wrapper. */
function goInFront(plan: LaunchPlan, scripts: Scripts, host: Host): Environment {
  const go = findExecutable('go', plan);
  if (go === undefined) return {};
  const folder = path.join(host.scratch, 'path');
  mkdirSync(folder, { recursive: true });
  writeScript(path.join(folder, 'go'), [`exec ${shellJoin(['/bin/sh', scripts.go, go])} "$@"`]);
  return { PATH: `${folder}${path.delimiter}${plan.env.PATH ?? ''}` };
}

/** Catches a built program, and a go that is not the first on PATH. */
async function hookPrograms(
  plan: LaunchPlan,
  scripts: Scripts,
  how: Rewriting,
  host: Host,
): Promise<Environment> {
  const folders = projectFolders(plan, host);
  const kindOf = oncePerFile((file) => classify(file, folders));
  const beforeExec = ({ file, args, isHooked }: Exec): string | undefined => {
    const kind = kindOf(file);
    if (kind === 'go') return rewriteGoCommand(args, {}, how) && scripts.go;
    if (kind === 'own') return scripts.program;
    if (kind === 'stripped')
      host.tracingLost(`${path.basename(file)} has no debug information; link it without -s and -w`);
    else if (!isHooked) hookLost(file, host);
    return undefined;
  };
  const unseen = 'a built Go program that the command starts is not debugged';
  if (!platform.hasProcfs) {
    host.tracingLost(`on this system ${unseen}; go run and go test are`);
    return {};
  }
  return installExecHook(plan, host, { beforeExec }).catch((error: unknown) => {
    if (!isKind(error, 'toolchain')) throw error;
    host.tracingLost(`without a working C compiler (cc), ${unseen}; go run and go test are`);
    return {};
  });
}

/** A Go binary names its source files, or with -trimpath its module. One that was installed has a module's checksum. */
function classify(file: string, folders: string[]): 'go' | 'own' | 'stripped' | 'other' {
  if (!isGoBinary(file)) return 'other';
  if (isGoTool(file)) return 'go';
  const content = readFileSync(file, 'latin1');
  const [, module, checksum] = /\nmod\t(\S+)\t\S+\t(\S*)\n/.exec(content) ?? [];
  const isBuiltIn = (folder: string): boolean =>
    content.includes(Buffer.from(`\0${folder}/`).toString('latin1')) ||
    (module !== undefined && module === moduleAround(folder)?.name);
  const isOwn = !checksum && folders.some(isBuiltIn);
  if (!isOwn) return 'other';
  const sections = readElf(file)?.sections;
  return sections?.has('.debug_info') || sections?.has('.zdebug_info') ? 'own' : 'stripped';
}
