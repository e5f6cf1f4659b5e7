import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../../platform/index.js';
import { missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { realPath } from '../../support/paths.js';
import type { Host } from '../language.js';
import { findExecutable, type Lookup } from '../shared/executables.js';
import { jdkInstallCommand } from './tools.js';

const OLDEST = 11;

/** Every JVM reads its options from these too. */
export const OPTION_VARIABLES = ['JAVA_TOOL_OPTIONS', 'JDK_JAVA_OPTIONS', '_JAVA_OPTIONS'];

export interface Jdk {
  home: string;
  /** As `17.0.15`, and its first number. */
  version: string;
  feature: number;
}

export function jdkTool({ home }: Pick<Jdk, 'home'>, name: string): string {
  return path.join(home, 'bin', platform.executableName(name));
}

/** For our own JVMs, which must not load the agents or the class path that are meant for the program. */
export function toolEnvironment(env: Environment): Environment {
  const dropped = [...OPTION_VARIABLES, 'CLASSPATH'];
  return Object.fromEntries(Object.entries(env).filter(([name]) => !dropped.includes(name)));
}

/** The JDK that runs the debugger: the program's own if it can, since it also compiles for the program. */
export async function findJdk(programJava: string | undefined, lookup: Lookup, host: Host): Promise<Jdk> {
  const { JAVA_HOME } = lookup.env;
  const candidates = [
    programJava,
    JAVA_HOME && findExecutable(jdkTool({ home: JAVA_HOME }, 'java'), lookup),
    findExecutable('java', lookup),
    findExecutable('javac', lookup),
  ];
  let unfit = 'none was found on PATH or at JAVA_HOME';
  for (const executable of new Set(candidates)) {
    const jdk = executable ? await identify(executable, lookup, host) : undefined;
    if (!jdk) continue;
    if (jdk.feature < OLDEST) unfit = `${jdk.home} is Java ${jdk.version}`;
    else if (!existsSync(jdkTool(jdk, 'javac'))) unfit = `${jdk.home} is only a runtime, with no javac`;
    else return jdk;
  }
  throw missingTool(
    `Debugging Java needs a JDK, ${OLDEST} or later, and ${unfit}. Install one: ${jdkInstallCommand()}`,
  );
}

async function identify(executable: string, { cwd, env }: Lookup, host: Host): Promise<Jdk | undefined> {
  const home = path.dirname(path.dirname(realPath(executable)));
  const release = path.join(home, 'release');
  const listed = existsSync(release) && /^JAVA_VERSION="(.+)"/m.exec(readFileSync(release, 'utf8'))?.[1];
  if (listed) return toJdk(home, listed);
  // A version manager's shim, or the stub on macOS: only running it tells.
  const args = ['-XshowSettings:properties', '-version'];
  const { stderr } = await host.run({ file: executable, args, cwd, env: toolEnvironment(env) });
  const [reported, version] = [/java\.home = (.+)/, /java\.version = (.+)/].map(
    (line) => line.exec(stderr)?.[1],
  );
  return reported && version ? toJdk(reported, version) : undefined;
}

function toJdk(home: string, version: string): Jdk {
  return { home, version, feature: Number.parseInt(version.replace(/^1\./, ''), 10) };
}
