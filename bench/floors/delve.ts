import { rmSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { dialWhenListening } from '../../src/languages/shared/dial.js';
import { JsonLines, nextEvent, PATIENCE_MS } from '../json-lines.js';
import type { Work } from '../programs.js';
import { byName, type Session, type View } from '../sides/side.js';
import type { Family } from '../family.js';
import type { Workbench } from '../workbench.js';

interface Value {
  name: string;
  value: string;
  children?: Value[];
}

interface Frame {
  line: number;
  function?: { name: string };
}

interface Thread {
  line: number;
  breakPointInfo?: { variables?: Value[] };
}

const LOAD = {
  FollowPointers: true,
  MaxVariableRecurse: 1,
  MaxStringLen: 64,
  MaxArrayValues: 64,
  MaxStructFields: -1,
};

function show({ value, children = [] }: Value): string {
  return children.length > 0 ? children.map(show).join(', ') : value;
}

export async function launchDelve(
  { file, firstLine }: Work,
  bench: Workbench,
  family: Family,
): Promise<Session> {
  const cwd = path.dirname(file);
  // Always the same output, so that Go does not link an unchanged program again.
  const binary = path.join(bench.folder, `floor-${path.basename(cwd)}`);
  const build = family.spawn(
    'go',
    ['build', '-buildvcs=false', '-gcflags=all=-N -l', '-o', binary, file],
    cwd,
  );
  if ((await nextEvent(build, 'exit')) !== 0) throw new Error('go build failed');

  const address = path.join(bench.folder, `delve-${process.pid}.sock`);
  rmSync(address, { force: true });
  const flags = ['--headless', '--api-version=2', '--check-go-version=false', `--listen=unix:${address}`];
  // On one processor and under the batch policy, as Breakwater runs it: src/languages/go/affinity.ts says why.
  const delve = family.spawn('taskset', ['-c', '0', 'chrt', '-b', '0', 'dlv', ...flags, 'exec', binary], cwd);
  const socket = await dialWhenListening({ path: address }, AbortSignal.timeout(PATIENCE_MS));
  const rpc = new JsonLines(socket, socket);
  const call = <Result>(method: string, params: object): Promise<Result> =>
    rpc.request(`RPCServer.${method}`, [params]);
  const setBreakpoint = (line: number, more?: object): Promise<unknown> =>
    call('CreateBreakpoint', { Breakpoint: { file, line, ...more } });
  const move = async (name: string): Promise<Thread> =>
    (await call<{ State: { currentThread: Thread } }>('Command', { name })).State.currentThread;
  const view = async (): Promise<View> => {
    const scope = { Scope: { GoroutineID: -1 }, Cfg: LOAD };
    const [{ Locations }, { Variables }, { Args }] = await Promise.all([
      call<{ Locations: Frame[] }>('Stacktrace', { Id: -1, Depth: 50 }),
      call<{ Variables: Value[] }>('ListLocalVars', scope),
      call<{ Args: Value[] }>('ListFunctionArgs', scope),
    ]);
    return {
      line: Locations[0]?.line ?? 0,
      stack: Locations.map((frame) => frame.function?.name ?? ''),
      locals: byName([...Args, ...Variables].map((each) => ({ name: each.name, value: show(each) }))),
    };
  };

  const { Pid } = await call<{ Pid: number }>('ProcessPid', {});
  const release = (file: string, ...args: string[]): Promise<unknown> =>
    nextEvent(family.spawn(file, [...args, String(Pid)], cwd), 'exit');
  await Promise.all([
    setBreakpoint(firstLine),
    release('taskset', '-p', '-c', `0-${os.availableParallelism() - 1}`),
    release('chrt', '-o', '-p', '0'),
  ]);
  const firstStop = await move('continue').then(view);
  return {
    firstStop,
    step: () => move('next').then(view),
    approach: async ({ before }) => void (await setBreakpoint(before).then(() => move('continue'))),
    ways: {
      async tracepoint({ body, after }) {
        await setBreakpoint(body, { variables: ['value'] });
        await setBreakpoint(after);
        const values: number[] = [];
        for (let at = await move('continue'); at.line === body; at = await move('continue'))
          values.push(Number(at.breakPointInfo?.variables?.[0]?.value));
        return values;
      },
    },
    async close() {
      await call('Detach', { Kill: true }).finally(() => delve.kill('SIGKILL'));
    },
  };
}
