import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../../../platform/index.js';
import { badInput, buildFailed } from '../../../protocol/errors.js';
import { realPath } from '../../../support/paths.js';
import type { Host, LaunchPlan } from '../../language.js';
import { isGoBinary } from '../binary.js';
import { BUILD_TIMEOUT_MS, findGo, withoutTelemetry } from '../toolchain.js';
import { withLastBinary } from './last-binary.js';
import type { GoCommand } from './parse.js';
import { testFolder, type GoTool } from './test-package.js';

export interface Program {
  file: string;
  args: string[];
  cwd: string;
}

/** Later flags win, so these undo whatever the command or GOFLAGS did to the debug information. */
function debugFlags({ buildFlags }: GoCommand): string[] {
  const linker = buildFlags.findLast((flag) => flag.startsWith('-ldflags='));
  return ['-gcflags=all=-N -l', '-trimpath=false', ...(linker ? [`${linker} -s=false -w=false`] : [])];
}

/** Builds what `go run` or `go test` would run, with debug information. */
export async function build(plan: LaunchPlan, command: GoCommand, host: Host): Promise<Program> {
  const file = findGo(plan.argv[0], plan);
  const cwd = realPath(path.resolve(plan.cwd, command.folder));
  const missing = [
    '.',
    ...command.targets.filter((target) => /^[./]|\.go$/.test(target) && !target.includes('...')),
  ]
    .map((target) => path.resolve(cwd, target))
    .find((target) => !existsSync(target));
  if (missing) throw badInput(`${missing} does not exist. Check the path and cwd.`);

  const env = withoutTelemetry({ CGO_CFLAGS: '-O0 -g', ...plan.env, PWD: cwd });
  const go: GoTool = { cwd, run: (args) => host.run({ file, args, cwd, env }, BUILD_TIMEOUT_MS) };
  const isTest = command.verb === 'test';
  const { targets } = command;
  const folder = isTest ? await testFolder(command, go) : cwd;
  if (command.ignored.length > 0) host.note(`Left out for debugging: ${command.ignored.join(' ')}.`);

  const source = isTest ? folder : path.resolve(cwd, targets[0] ?? '.');
  const name = path.basename(source, '.go') + (isTest ? '.test' : '');
  const output = path.join(host.scratch, 'bin', platform.executableName(name));
  const verb = isTest ? ['test', '-c', '-vet=off'] : ['build', '-buildvcs=false'];
  const args = [...verb, ...command.buildFlags, ...debugFlags(command)];
  mkdirSync(path.dirname(output), { recursive: true });
  host.progress('building; the first debug build also compiles the standard library');
  await withLastBinary(output, [cwd, args, targets], host.settings.cacheDir, async () => {
    const { code, stdout, stderr } = await go.run([...args, '-o', output, ...targets]);
    if (code !== 0) throw buildFailed(`The build failed:\n${(stderr + stdout).trim()}`);
    if (stdout.includes('[no test files]'))
      throw badInput(`There are no test files in ${folder}. Name a package that has some.`);
    if (!isGoBinary(output))
      throw badInput(`${targets.join(' ')} is not a main package. Run one that is, or use go test.`);
  });
  return { file: output, args: isTest ? ['-test.paniconexit0', ...command.args] : command.args, cwd: folder };
}
