// A command line that runs in the real shell, which hands the project's programs over to be debugged.
import { lineage, signalIfSame } from '../../containment/identity.js';
import type { Lookup } from '../../languages/shared/executables.js';
import { platform } from '../../platform/index.js';
import { buildFailed, fromWire } from '../../protocol/errors.js';
import { describeExit } from '../../protocol/exit.js';
import { say, toolCall } from '../../protocol/message.js';
import type { Exit } from '../../protocol/results.js';
import { deferred, ignore } from '../../support/async.js';
import { TIMED_OUT, within } from '../../support/deadline.js';
import { clip } from '../../support/text.js';
import type { Child } from '../host/children.js';
import { Handover } from '../host/handover.js';
import type { WorkerHost } from '../host/host.js';
import { CommandRun, type CommandEnding, type Launcher, type Role } from './command-run.js';
import { rewrite, type Edit, type Script, type SimpleCommand } from './parse.js';
import { handoverCommand, shellCommand } from './shell.js';

const CONSUMER_MS = 1500;
const RESTART = toolCall('control', { action: 'restart' });

export interface LinePlan {
  script: Script;
  program: SimpleCommand;
  /** Each counts as the program if the shell comes to it. */
  alternatives: SimpleCommand[];
  /** The other commands in which a breakpoint may stop. */
  others: SimpleCommand[];
  /** Under `explain`, the other commands that may run the project's code. */
  unrecorded: SimpleCommand[];
}

export class LineRun {
  readonly #handedOver: SimpleCommand[];
  readonly #running = new Set<CommandRun>();
  readonly #underWay = deferred();
  #shell: Child | undefined;
  /** The program, or the alternative to it that started last. */
  #program: SimpleCommand;
  #programEnding: CommandEnding | undefined;
  #halted = false;

  constructor(
    private readonly plan: LinePlan,
    private readonly launcher: Launcher,
    private readonly host: WorkerHost,
  ) {
    this.#handedOver = [plan.program, ...plan.alternatives, ...plan.others];
    this.#program = plan.program;
  }

  /** Whether the program's output goes to a command that will print it once the program has ended. */
  get isPiped(): boolean {
    const { last, pipeline } = this.#program;
    return last && pipeline.type === 'Pipeline' && [...this.#running].some((run) => run.isProgram);
  }

  /** Resolves once a debugged command is under way, or the shell has exited. */
  async start(where: Lookup): Promise<void> {
    const { host } = this;
    const { script, program } = this.plan;
    const socket = await host.listen((stream) => void this.#take(new Handover(stream, host)));
    const handover = handoverCommand(socket, host.scratch);
    const text = rewrite(script, (command) => this.#editsOf(command, handover));
    if (program !== script.commands[0]) host.progress(`running the commands before ${shown(program)}`);
    // A debug session lasts as long as its program.
    const whole = program.background && platform.hasPosixShell ? `trap wait EXIT; ${text}` : text;
    this.#shell = await host.spawnShell(shellCommand(whole, where), (exit) => this.#conclude(exit));
    await Promise.race([this.#underWay.promise, this.#shell.exited]);
  }

  /** Before the program is ended: what follows it in the line must not run, but for the rest of its pipeline. */
  async halt(): Promise<void> {
    const shell = this.#shell?.process;
    const isPiped = this.isPiped;
    this.#halted = true;
    if (!shell || isPiped) return;
    const subshells = await Promise.all([...this.#running].map((run) => shellsBetween(run.pid, shell.pid)));
    shell.kill('SIGKILL');
    for (const { pid, start } of subshells.flat()) await signalIfSame(pid, start, 'SIGKILL');
  }

  /** After the program was ended. Returns false if the rest of its pipeline did not finish. */
  async finish(): Promise<boolean> {
    const gone = [...this.#running].map((run) => run.release());
    return (await within(Promise.all([this.#shell?.exited, ...gone]), CONSUMER_MS)) !== TIMED_OUT;
  }

  #editsOf(command: SimpleCommand, handover: string): Edit[] {
    const number = this.#handedOver.indexOf(command);
    if (number < 0) return [];
    const dropped = command.prefixes.filter(({ name }) => name === 'timeout');
    if (dropped.length > 0) this.host.note('"timeout" was left out: it would kill a paused program.');
    return [
      ...dropped.map(({ pos, end }) => ({ pos, end, text: '' })),
      { pos: command.at, end: command.at, text: `${handover} ${number} ` },
    ];
  }

  async #take(handover: Handover): Promise<void> {
    const hello = await handover.hello.promise;
    const command = this.#handedOver[hello.command];
    if (command && !this.#halted)
      await this.#run(new CommandRun(handover, hello, this.#enter(command), this.host));
    else handover.exit(1);
  }

  /** The shell has come to this command. */
  #enter(command: SimpleCommand): Role {
    if (this.plan.others.includes(command)) return 'other';
    this.#program = command;
    if (command.consumer !== undefined)
      this.host.note(
        `Output goes through "${clip(command.consumer, 60)}", which may hold it back until the end.`,
      );
    return command === this.plan.program ? 'program' : 'alternative';
  }

  async #run(run: CommandRun): Promise<void> {
    this.#running.add(run);
    run.start(this.launcher).then((isDebugged) => isDebugged && this.#underWay.resolve(), ignore);
    const ending = await run.ended;
    if (this.#halted) return;
    if (run.isProgram) this.#programEnding = ending;
    // A debugger's program has taken the terminal for its own process group.
    if (this.#shell?.process.exitCode === null)
      this.host.io?.terminal?.giveToGroupOf(this.#shell.process.pid as number);
    await run.release();
    this.#running.delete(run);
  }

  /** The exit to report: the program's own if its pipeline ends the line, else the shell's. */
  async #conclude(shellExit: Exit): Promise<Exit> {
    // Whoever halted it ends the run.
    if (this.#halted) return new Promise(ignore);
    const { host } = this;
    const program = this.#program;
    const ending = this.#programEnding;
    if (!ending || ending.exit.code === 0) this.#nameUnrecorded();
    if (!ending) {
      const started = [...this.#running].some((run) => run.isProgram);
      if (!started) this.#explainNotStarted(shellExit);
      return shellExit;
    }
    if (ending.error) host.explainFailure(fromWire(ending.error));
    if (program.last && shellExit.signal === undefined) return ending.exit;
    if (ending.exit.code !== shellExit.code)
      host.note(`${shown(program)} ${describeExit(ending.exit)}. The exit reported is the whole line's.`);
    return shellExit;
  }

  /** The program did not fail, so the failure that the caller asks about may be in one of these. */
  #nameUnrecorded(): void {
    const names = this.plan.unrecorded.slice(-3).map(shown).join(', ');
    if (names === '') return;
    this.host.note(
      `Only the line's program, ${shown(this.#program)}, is recorded. To explain a failure in ${names}, end the line with that command.`,
    );
  }

  #explainNotStarted(exit: Exit): void {
    const name = shown(this.plan.program);
    if (exit.code === 0) return this.host.note(`The shell did not come to run ${name}.`);
    this.host.explainFailure(
      buildFailed(
        say`The command ${describeExit(exit)} before it came to ${name}, so the program was not started. Its output says why; fix that, then ${RESTART}.`,
      ),
    );
  }
}

function shown({ text }: SimpleCommand): string {
  return `"${clip(text.split('\n')[0] ?? '', 60)}"`;
}

/** The ancestors of a process below the line's shell, outermost first. None if it is not under that shell. */
async function shellsBetween(
  pid: number,
  shell: number | undefined,
): Promise<{ pid: number; start: string }[]> {
  const between = [];
  for await (const each of lineage(pid)) {
    if (each.pid === shell) return between.slice(1).reverse();
    between.push(each);
  }
  return [];
}
