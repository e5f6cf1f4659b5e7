import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { badInput, missingTool } from '../../protocol/errors.js';
import { deferred, ignore } from '../../support/async.js';
import { distPath } from '../../support/paths.js';
import { overDap } from '../agent/connection.js';
import type { AgentSetup } from '../agent/driver.js';
import type { AgentStop } from '../agent/protocol.js';
import type { Host, LaunchPlan, SpawnSpec } from '../language.js';
import { commandName, findExecutable } from '../shared/executables.js';
import { RubyDriver } from './driver.js';
import { installRuby, RUBY } from './toolchain.js';

/** One process of a launch. It connected with the agent already loaded, and waits for its start. */
class LaunchedDriver extends RubyDriver {
  /** `entry` is shared, since the first process to reach the program's own code may be a later one. */
  constructor(
    setup: AgentSetup,
    private readonly entry: { wanted: boolean },
  ) {
    super({ ...setup, stopOnEntry: entry.wanted });
  }

  protected override onStopped(stop: AgentStop): void {
    this.entry.wanted = false;
    super.onStopped(stop);
  }
}

export async function launch(plan: LaunchPlan, host: Host): Promise<void> {
  const { file, args } = resolveCommand(plan);
  const entry = { wanted: plan.stopOnEntry };
  const connected = deferred();
  const socket = await host.listen((stream) => {
    const connect = overDap({ input: stream, output: stream }, host);
    host
      .connect((events) => new LaunchedDriver({ connect, host, events }, entry))
      .then(connected.resolve, ignore);
  });
  const env = {
    ...plan.env,
    BREAKWATER_RUBY_SOCKET: socket,
    RUBYOPT: `-r${bootFile(host)} ${plan.env.RUBYOPT ?? ''}`.trim(),
  };
  const child = await host.spawnProgram({ file, args, cwd: plan.cwd, env });
  const unfit = (): void => refuseUnfit(`${socket}.unfit`, host);
  child.once('exit', () => {
    unfit();
    connected.resolve();
  });
  // Any other command may do much before it starts Ruby.
  if (RUBY.test(commandName(plan.argv[0]))) await host.expect(connected.promise, 'Ruby did not connect');
}

function resolveCommand(plan: LaunchPlan): Pick<SpawnSpec, 'file' | 'args'> {
  const [word, ...args] = plan.argv;
  const name = commandName(word);
  const { ruby } = plan.options;
  const file = findExecutable(RUBY.test(name) && typeof ruby === 'string' ? ruby : word, plan);
  if (file) {
    if (RUBY.test(name)) checkScript(args[0], plan.cwd);
    return { file, args };
  }
  if (name.endsWith('.rb')) return resolveCommand({ ...plan, argv: ['ruby', ...plan.argv] });
  if (word.includes('/'))
    throw badInput(`${word} is no executable file in ${plan.cwd}. Check the path and cwd.`);
  if (RUBY.test(name) || !findExecutable('ruby', plan)) {
    throw missingTool(`Ruby was not found on PATH. Install it: ${installRuby()}`);
  }
  const gem = name === 'bundle' ? 'bundler' : name;
  throw missingTool(
    `${name} was not found on PATH. Run it with "bundle exec", or install it: gem install ${gem}`,
  );
}

function checkScript(script: string | undefined, cwd: string): void {
  if (script === undefined || script.startsWith('-') || existsSync(path.resolve(cwd, script))) return;
  throw badInput(`There is no file ${script} in ${cwd}. Check the path and cwd.`);
}

/** RUBYOPT cannot quote a space. */
function bootFile(host: Host): string {
  const boot = distPath('runtime', 'ruby', 'boot.rb');
  if (!/\s/.test(boot)) return boot;
  const link = path.join(host.scratch, 'ruby');
  symlinkSync(path.dirname(boot), link);
  return path.join(link, 'boot.rb');
}

function refuseUnfit(report: string, host: Host): void {
  if (!existsSync(report)) return;
  host.fail(
    missingTool(
      `Debugging needs CRuby 3.1 or later with its debug gem, which ${readFileSync(report, 'utf8')} lacks. ` +
        `Run "gem install debug", or install a newer Ruby: ${installRuby()}`,
    ),
  );
}
