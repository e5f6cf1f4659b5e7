// A program that was started with no debugger. It is made to run a few lines, which bring the agent in.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { programOf } from '../../containment/identity.js';
import { platform } from '../../platform/index.js';
import { debuggerError, missingTool, unsupported } from '../../protocol/errors.js';
import { TIMED_OUT, within } from '../../support/deadline.js';
import type { AttachPlan, Host } from '../language.js';
import { commandName, findExecutable } from '../shared/executables.js';
import { installCommand } from '../shared/install-hint.js';
import { isInterpreter } from './command.js';
import { PythonProcesses } from './processes.js';
import { runtimeFolder } from './runtime-files.js';

const BY_PORT = 'start the program as "python -m debugpy --listen 5678 app.py" and attach by port';
const INJECT_TIMEOUT_MS = 120_000;
/** A main thread that runs no bytecode for this long is blocked. */
const BLOCKED_MS = 1500;

/** Runs at the main thread's next bytecode, where anything is safe. */
const AT_NEXT_BYTECODE = ['call (int) Py_AddPendingCall((void *) PyRun_SimpleString, $code)'];
/** Runs at once, which is safe only on a thread that waits without the interpreter lock. */
const WHILE_BLOCKED = [
  'if (int) PyGILState_Check() == 0',
  'set $lock = (int) PyGILState_Ensure()',
  'call (int) PyRun_SimpleString($code)',
  'call (void) PyGILState_Release($lock)',
  'end',
];

export async function attachByPid(plan: AttachPlan, pid: number, host: Host): Promise<void> {
  if (!platform.hasUnixSockets) throw unsupported(`Python cannot be attached to by pid here: ${BY_PORT}.`);
  const processes = new PythonProcesses(host, false);
  const [runtime, socket] = await Promise.all([runtimeFolder(host.settings.cacheDir), processes.listen()]);
  const script = path.join(host.scratch, 'inject.py');
  await writeFile(script, injection(runtime, socket));

  const injector = new Injector(plan, pid, script, host);
  if (!(await injector.remoteExec())) await injector.gdb(AT_NEXT_BYTECODE);
  if ((await within(processes.arrived, BLOCKED_MS, host.signal)) === TIMED_OUT)
    await injector.gdb(WHILE_BLOCKED);
  await host.expect(
    processes.arrived,
    `Process ${pid}, which must be the same user's, did not load the debugger`,
  );
  await processes.ready;
}

/** It runs on the main thread: maybe twice, or after the debug session is over. It must never fail in the program. */
function injection(runtime: string, socket: string): string {
  const text = JSON.stringify;
  const importer = text(path.join(runtime, 'breakwater_importer.py'));
  const onOwnThread = [
    `with open(${importer}) as stream: source = stream.read()`,
    `exec(compile(source, ${importer}, "exec"))`,
    `load("breakwater_agent.startup").injected(${text(socket)}, main)`,
  ];
  const onMainThread = [
    'try:',
    ' import _thread, os',
    // Only the first run can make this folder.
    ` os.mkdir(${text(`${socket}.claimed`)})`,
    ` names = {"__file__": ${importer}, "main": _thread.get_ident()}`,
    ` _thread.start_new_thread(exec, (${text(onOwnThread.join('\n'))}, names))`,
    'except Exception:\n pass',
  ];
  return `exec(${text(onMainThread.join('\n'))}, {})\n`;
}

class Injector {
  constructor(
    private readonly plan: AttachPlan,
    private readonly pid: number,
    private readonly script: string,
    private readonly host: Host,
  ) {}

  /** Python's own way, from 3.14. */
  async remoteExec(): Promise<boolean> {
    const file = (await programOf(this.pid))?.executable;
    if (file === undefined || !isInterpreter(commandName(file))) return false;
    const code = 'import sys; sys.remote_exec(int(sys.argv[1]), sys.argv[2])';
    const args = ['-I', '-S', '-c', code, String(this.pid), this.script];
    return (await this.host.run({ file, args, cwd: this.host.scratch, env: this.plan.env })).code === 0;
  }

  async gdb(calls: string[]): Promise<void> {
    const { pid, host, plan } = this;
    if (!platform.hasProcfs) {
      throw unsupported(
        `On macOS, attaching to Python by pid needs root, Python 3.14 and a main thread that is not blocked. Or ${BY_PORT}.`,
      );
    }
    const file = findExecutable('gdb', plan);
    if (file === undefined) {
      const install = installCommand({ apt: 'gdb', dnf: 'gdb', brew: 'gdb' });
      throw missingTool(
        `Attaching to Python by pid needs GDB on Linux, or Python 3.14 and a main thread that is not blocked (${install}). Or ${BY_PORT}.`,
      );
    }
    const commands = [
      // A fresh page, since GDB would call malloc for a string, and the thread may have stopped inside malloc.
      'set $code = ((char *(*)(long, long, int, int, int, long)) mmap)(0, 16384, 3, 0x22, -1, 0)',
      `restore ${path.basename(this.script)} binary $code`,
      ...calls,
    ];
    await writeFile(path.join(host.scratch, 'inject.gdb'), commands.join('\n'));
    const setup = ['set debuginfod enabled off', 'set auto-load off'].flatMap((line) => ['-iex', line]);
    const args = ['--batch', '--nx', '--readnever', ...setup, '--pid', String(pid), '-x', 'inject.gdb'];
    const { code, stderr } = await host.run(
      { file, args, cwd: host.scratch, env: plan.env },
      INJECT_TIMEOUT_MS,
    );
    if (code === 0) return;
    const cause = /ptrace:.*/.exec(stderr)?.[0] ?? stderr.trim().split('\n').at(-1) ?? '';
    const remedy = cause.startsWith('ptrace')
      ? 'Allow tracing (sysctl kernel.yama.ptrace_scope=0; in a container, --cap-add SYS_PTRACE)'
      : 'Check that it is a Python process';
    throw debuggerError(
      `GDB could not load the debugger into process ${pid}: ${cause} ${remedy}, or ${BY_PORT}.`,
    );
  }
}
