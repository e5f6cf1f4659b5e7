import { existsSync } from 'node:fs';
import path from 'node:path';
import type { DapStreams } from '../../dap/channel.js';
import { badInput, debuggerError, messageOf, unsupported } from '../../protocol/errors.js';
import type { AttachPlan, Host, LaunchPlan } from '../language.js';
import { dial } from '../shared/dial.js';
import { findExecutable } from '../shared/executables.js';
import { startAdapter } from './adapter.js';
import type { Declaration } from './declaration.js';
import { ConfiguredDriver } from './driver.js';
import { expand, variablesIn, type Template, type Variables } from './template.js';

/** Launches and attaches by a declaration's templates. */
export class Starter {
  constructor(
    private readonly declaration: Declaration,
    private readonly configDir: string,
    private readonly isOwnCommand: (word: string) => boolean,
  ) {}

  async launch(plan: LaunchPlan, host: Host): Promise<void> {
    const { name, launch } = this.declaration;
    if (!launch) throw unsupported(`The debugger "${name}" declares no "launch". Add one, or use attach.`);
    const { env, stopOnEntry } = plan;
    const variables = { ...this.#common(plan, host), ...this.#splitCommand(plan), env, stopOnEntry };
    const used = variablesIn(launch);
    const lost = (['stopOnEntry', 'runtimeArgs', 'args'] as const).find((variable) => {
      const value = variables[variable];
      return (Array.isArray(value) ? value.length > 0 : value) && !used.includes(variable);
    });
    if (lost)
      throw badInput(
        `The "launch" of the debugger "${name}" has no \${${lost}}, so that part of this call would be lost. Add it there, or leave it out here.`,
      );
    const streams = await startAdapter(this.declaration, plan, variables, host);
    await this.#connect(streams, { request: 'launch', ...launch }, variables, plan, host);
  }

  async attach(plan: AttachPlan, host: Host): Promise<void> {
    const { pid, port, core, program, host: address = '127.0.0.1' } = plan;
    const way = (['pid', 'port'] as const).find((each) => plan[each] !== undefined) ?? 'core';
    const template = this.declaration.attach[way];
    if (!template)
      throw unsupported(
        `The debugger "${this.declaration.name}" declares no "attach.${way}". Add one, or use launch.`,
      );
    const variables = { ...this.#common(plan, host), pid, port, core, program, host: address };
    // A template that has no use for the port means that a DAP server listens there.
    const streams =
      port !== undefined && !variablesIn(template).includes('port')
        ? await reach(address, port, host)
        : await startAdapter(this.declaration, plan, variables, host);
    await this.#connect(streams, { request: 'attach', ...template }, variables, plan, host);
  }

  #common({ cwd }: { cwd: string }, { scratch }: Host): Variables {
    return { cwd, scratch, configDir: this.configDir };
  }

  /** `RUNTIME RUNTIME_ARGS PROGRAM ARGS`, or just `PROGRAM ARGS`. */
  #splitCommand(plan: LaunchPlan): {
    runtime?: string;
    runtimeArgs: string[];
    program: string;
    args: string[];
  } {
    const [first, ...rest] = plan.argv;
    const executable = findExecutable(first, plan);
    const byExtension = rest.findIndex((word) => this.declaration.extensions.includes(path.extname(word)));
    const hasRuntime =
      this.isOwnCommand(first) ||
      (byExtension >= 0 &&
        path.basename(first) === first &&
        !this.declaration.extensions.includes(path.extname(first)));
    const at =
      byExtension >= 0
        ? byExtension
        : rest.findIndex((word) => !word.startsWith('-') && existsSync(path.resolve(plan.cwd, word)));
    const word = hasRuntime ? rest[at] : (executable ?? first);
    const program = path.resolve(plan.cwd, word ?? '');
    if (word === undefined || !existsSync(program)) {
      throw badInput(
        word === undefined
          ? `The debugger "${this.declaration.name}" needs a program file, and this command names none.`
          : `${program} does not exist. Check the path and cwd.`,
      );
    }
    if (!hasRuntime) return { runtimeArgs: [], program, args: rest };
    return {
      runtime: executable ?? first,
      runtimeArgs: rest.slice(0, at),
      program,
      args: rest.slice(at + 1),
    };
  }

  #connect(
    streams: DapStreams,
    template: Template,
    variables: Variables,
    plan: LaunchPlan | AttachPlan,
    host: Host,
  ): Promise<void> {
    const { declaration } = this;
    const args: Template = { ...(expand(template, variables) as Template), ...plan.options };
    const request = args.request === 'attach' ? 'attach' : 'launch';
    const adapterId = declaration.adapterId ?? declaration.name;
    return host.connect(
      (events) =>
        new ConfiguredDriver(
          { streams, host, events, adapterId, request, arguments: args },
          declaration,
          plan,
        ),
    );
  }
}

async function reach(address: string, port: number, host: Host): Promise<DapStreams> {
  try {
    const socket = await host.expect(dial({ host: address, port }, host.signal), 'It did not answer');
    return { input: socket, output: socket };
  } catch (error) {
    throw debuggerError(
      `No debugger could be reached on port ${port} (${messageOf(error)}). Start it, then attach.`,
    );
  }
}
