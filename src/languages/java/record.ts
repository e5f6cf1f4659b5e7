// Starts a command with the Java agent in runtime/recorder in each JVM that runs the project's code.
import { createHash } from 'node:crypto';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { buildFailed, missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import { distPath } from '../../support/paths.js';
import type { Host, LaunchPlan, ToolResult } from '../language.js';
import { provision } from '../shared/provision.js';
import { BUILD_TIMEOUT_MS, QUICK_START } from './adapter-build.js';
import { parseJavaCommand } from './java-command.js';
import { findJdk, jdkTool, toolEnvironment, type Jdk } from './jdk.js';
import { checkProgram, spawnWithAgent } from './program.js';
import { executableOf, jdkInstallCommand, toolOf } from './tools.js';

/** The agent rewrites classes with the JDK's own copy of ASM, which this release no longer has. */
const WITHOUT_ASM = 25;
const ASM_EXPORTS = ['', '.tree', '.tree.analysis'].map(
  (part) => `--add-exports=java.base/jdk.internal.org.objectweb.asm${part}=ALL-UNNAMED`,
);

export async function canRecord(plan: LaunchPlan, host: Host): Promise<boolean> {
  const file = executableOf(plan);
  const { feature } = await findJdk(toolOf(file) === 'java' ? file : undefined, plan, host);
  return feature < WITHOUT_ASM;
}

export async function record(plan: LaunchPlan, host: Host, request: string): Promise<void> {
  const file = executableOf(plan);
  const tool = toolOf(file);
  const command = tool === 'java' ? parseJavaCommand(plan.argv.slice(1)) : undefined;
  if (command) checkProgram(command, plan.cwd);
  const jdk = await findJdk(command && file, plan, host);
  const env = toolEnvironment(plan.env);
  // A build tool splits its options at spaces, which the cache's path may have.
  const jar = path.join(host.scratch, 'recorder.jar');
  copyFileSync(await agentJar(jdk, env, host), jar);
  const agent = `-javaagent:${jar}=${request}`;

  async function compile(source: string, options: string[], into: string): Promise<string> {
    const args = [...QUICK_START, '-cp', jar, 'breakwater.CompileProgram', source, into, ...options];
    const { code, stdout, stderr } = await host.run(
      { file: jdkTool(jdk, 'java'), args, cwd: plan.cwd, env },
      BUILD_TIMEOUT_MS,
    );
    if (code !== 0) throw buildFailed(stderr);
    return stdout;
  }

  await spawnWithAgent({ file, command, agent }, plan, { compile }, host);
}

/** It is compiled on first use, once for each JDK, with those of the debugger's classes that it uses. */
async function agentJar(jdk: Jdk, env: Environment, host: Host): Promise<string> {
  const runtime = distPath('runtime', 'java');
  const sourcesIn = (folder: string): string[] =>
    readdirSync(path.join(runtime, folder)).map((name) => path.join(runtime, folder, name));
  const hash = createHash('sha256').update(jdk.home);
  for (const source of ['recorder', 'breakwater'].flatMap(sourcesIn)) hash.update(readFileSync(source));
  const name = `java-recorder-${jdk.version}-${hash.digest('hex').slice(0, 12)}`;

  const folder = await provision(host.settings.cacheDir, name, async (into) => {
    host.progress('Compiling the Java recorder, once for this JDK');
    const run = (tool: string, ...args: string[]): Promise<ToolResult> =>
      host.run(
        {
          file: jdkTool(jdk, tool),
          args: [...QUICK_START.map((flag) => `-J${flag}`), ...args],
          cwd: into,
          env,
        },
        BUILD_TIMEOUT_MS,
      );
    writeFileSync(path.join(into, 'manifest'), 'Premain-Class: breakwater.RecorderAgent\n');
    const options = [...ASM_EXPORTS, '-XDstringConcat=inline', '-sourcepath', runtime, '-d', '.'];
    let result = await run('javac', ...options, ...sourcesIn('recorder'));
    if (result.code === 0) result = await run('jar', 'cfm', 'recorder.jar', 'manifest', 'breakwater');
    if (result.code === 0) return;
    throw missingTool(
      `The JDK at ${jdk.home} cannot compile the recorder. Install a full one: ${jdkInstallCommand()}\n${result.stderr.slice(0, 1000)}`,
    );
  });
  return path.join(folder, 'recorder.jar');
}
