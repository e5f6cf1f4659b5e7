// How the JVMs that a build tool or a script starts are made to connect, while the tool's own runs free.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../protocol/messages.js';
import type { Invocation } from '../language.js';

/** Time spent at a breakpoint must not fail a test. */
const NO_TEST_TIMEOUTS = '-Djunit.jupiter.execution.timeout.mode=disabled_on_debug';

export interface Prepared {
  args: string[];
  env: Environment;
}

/** For a command of which nothing is known. A build tool's own JVM connects too. */
export function everyJvm({ argv, env }: Invocation, agent: string): Prepared {
  const JAVA_TOOL_OPTIONS = `${env.JAVA_TOOL_OPTIONS ?? ''} ${agent}`.trim();
  return { args: argv.slice(1), env: { ...env, JAVA_TOOL_OPTIONS } };
}

export function maven(invocation: Invocation, agent: string): Prepared {
  const args = invocation.argv
    .slice(1)
    .filter((word) => !/^-Dmaven\.(surefire|failsafe)\.debug\b/.test(word));
  if (!forksTests(invocation)) return everyJvm({ ...invocation, argv: ['mvn', '-B', ...args] }, agent);
  // Unlike argLine, which a pom often sets, these are added to whatever the fork is given.
  const forks = ['surefire', 'failsafe'].map(
    (plugin) => `-Dmaven.${plugin}.debug=${agent} ${NO_TEST_TIMEOUTS}`,
  );
  return { args: ['-B', ...forks, ...args], env: invocation.env };
}

/** A goal such as `exec:java` may run the program anywhere, Maven's own JVM included. */
export function forksTests({ argv: [, ...args], cwd }: Invocation): boolean {
  const pom = path.join(cwd, 'pom.xml');
  const settings = `${args.join(' ')} ${existsSync(pom) ? readFileSync(pom, 'utf8') : ''}`;
  const runsProgram = args.some((word) => /^\w[\w.:-]*:(java|exec|run|test-run|dev)(@.*)?$/.test(word));
  return !runsProgram && !/forkCount[=>]\s*0\b/.test(settings);
}

/** A daemon would outlive the debug session, or be one that it does not own, so none is used. */
export function gradle({ argv, env }: Invocation, agent: string, scratch: string): Prepared {
  const script = path.join(scratch, 'breakwater.gradle');
  writeFileSync(
    script,
    `allprojects {
  afterEvaluate { project ->
    [Test, JavaExec].each { type ->
      project.tasks.withType(type).configureEach { task ->
        task.jvmArgs('${agent}', '${NO_TEST_TIMEOUTS}')
        task.outputs.upToDateWhen { false }
        task.outputs.cacheIf { false }
        if (type == Test) task.testLogging.showStandardStreams = true
      }
    }
  }
}
`,
  );
  const args = argv.slice(1).filter((word) => !['--daemon', '--no-daemon', '--debug-jvm'].includes(word));
  return { args: ['--no-daemon', '--init-script', script, ...args], env };
}
