import { existsSync, readFileSync } from 'node:fs';
import { missingTool } from '../../protocol/errors.js';
import { deferred, ignore } from '../../support/async.js';
import { overDap } from '../agent/connection.js';
import type { AgentSetup } from '../agent/driver.js';
import type { AgentStop } from '../agent/protocol.js';
import type { Host, LaunchPlan } from '../language.js';
import { commandName } from '../shared/executables.js';
import { withStandIns } from '../shared/stand-ins.js';
import { preloading, resolveCommand } from './command.js';
import { RubyDriver } from './driver.js';
import { installRuby, isRubyCommand, RUBY } from './toolchain.js';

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
  const others = { BREAKWATER_RUBY_SOCKET: socket };
  const spec = { file, args, cwd: plan.cwd, env: { ...preloading('boot.rb', plan.env, host), ...others } };
  const joining = {
    variable: 'RUBYOPT',
    separator: ' ',
    others,
    interpreters: ['ruby'],
    recognises: isRubyCommand,
  };
  const child = await host.spawnProgram({
    ...spec,
    env: withStandIns(spec, host.readScripts(spec), joining, host),
  });
  const unfit = (): void => refuseUnfit(`${socket}.unfit`, host);
  child.once('exit', () => {
    unfit();
    connected.resolve();
  });
  // Any other command may do much before it starts Ruby.
  if (RUBY.test(commandName(plan.argv[0]))) await host.expect(connected.promise, 'Ruby did not connect');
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
