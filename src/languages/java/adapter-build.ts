import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { distPath } from '../../support/paths.js';
import type { Host } from '../language.js';
import { provision } from '../shared/provision.js';
import { jdkTool, type Jdk } from './jdk.js';
import { jdkInstallCommand } from './tools.js';

export const BUILD_TIMEOUT_MS = 300_000;
/** The adapter mostly waits, so start-up and memory matter and peak speed does not. */
export const QUICK_START = [
  '-XX:TieredStopAtLevel=1',
  '-XX:+UseSerialGC',
  '-XX:-UsePerfData',
  '-Xshare:auto',
];

/** The JVM arguments that run the adapter. It is compiled on first use, once for each JDK. */
export async function adapterArguments(jdk: Jdk, env: Environment, host: Host): Promise<string[]> {
  const folder = distPath('runtime', 'java', 'breakwater');
  const sources = readdirSync(folder).map((name) => path.join(folder, name));
  const hash = createHash('sha256').update(jdk.home);
  for (const source of sources) hash.update(readFileSync(source));
  const name = `java-${jdk.version}-${hash.digest('hex').slice(0, 12)}`;

  const classes = await provision(host.settings.cacheDir, name, async (into) => {
    host.progress('Compiling the Java debugger, once for this JDK');
    const args = [
      ...QUICK_START.map((flag) => `-J${flag}`),
      '-XDstringConcat=inline',
      '-d',
      into,
      ...sources,
    ];
    const { code, stderr } = await host.run(
      { file: jdkTool(jdk, 'javac'), args, cwd: into, env },
      BUILD_TIMEOUT_MS,
    );
    if (code === 0) return;
    throw missingTool(
      `The JDK at ${jdk.home} cannot compile the debugger. Install a full one: ${jdkInstallCommand()}\n${stderr.slice(0, 1000)}`,
    );
  });
  return [...QUICK_START, '-cp', classes, 'breakwater.Adapter'];
}
