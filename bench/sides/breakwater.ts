import path from 'node:path';
import { lookup } from '../../src/containment/platforms/procfs.js';
import type { Records, Report } from '../../src/protocol/results.js';
import { argvOf } from '../family.js';
import { PATIENCE_MS } from '../json-lines.js';
import { TURNS, type Work } from '../programs.js';
import { ROOT, type Workbench } from '../workbench.js';
import { McpServer } from './mcp-server.js';
import { byName, type Session, type Side, type View } from './side.js';

export function spawnBreakwater(bench: Workbench, flags: string[] = [], spare = true): McpServer {
  return new McpServer(bench, [path.join(ROOT, 'dist/breakwater.cjs'), 'stdio', ...flags], {
    BREAKWATER_HOME: path.join(bench.home, 'breakwater'),
    BREAKWATER_MAX_SESSIONS: '32',
    BREAKWATER_SPARE_WORKER: spare ? '1' : '0',
  });
}

/** With structured results, since the text of a step leaves out the locals and the stack that did not change. */
export async function startBreakwater(bench: Workbench, spare = true): Promise<Side & { server: McpServer }> {
  const server = spawnBreakwater(bench, ['--structured'], spare);
  await server.listTools();
  return {
    name: spare ? 'breakwater' : 'no spare',
    server,
    family: server.family,
    launch: (work) => launch(server, work),
    sessionProcesses(program) {
      const ancestors = new Set<number>();
      for (let info = lookup(program); info; info = lookup(info.parent)) ancestors.add(info.pid);
      // The guardian and the spare worker belong to the server.
      const isResident = (pid: number): boolean =>
        pid === server.pid ||
        (!ancestors.has(pid) && argvOf(pid).some((word) => /reaper\.cjs$|^--breakwater-worker=/.test(word)));
      return server.family.members().filter(({ pid }) => !isResident(pid));
    },
    stop: () => server.stop(),
  };
}

function viewOf({ stop, stack = [], locals = [] }: Report): View {
  return { line: stop?.line ?? 0, stack: stack.map((frame) => frame.function), locals: byName(locals) };
}

async function launch(server: McpServer, { command, file, firstLine }: Work): Promise<Session> {
  const first = await server.call('launch', {
    command,
    cwd: path.dirname(file),
    breakpoints: [{ file, line: firstLine }],
    timeout_ms: PATIENCE_MS,
  });
  const report = first.structured as Report;
  const call = async <Result>(tool: string, args: object): Promise<Result> =>
    (await server.call(tool, { session: report.session, ...args })).structured as Result;
  const runTo = (line: number, more?: object): Promise<Report> =>
    call('control', { run_to: `${file}:${line}`, timeout_ms: PATIENCE_MS, ...more });

  return {
    firstStop: viewOf(report),
    step: async () => viewOf(await call('control', { action: 'next' })),
    approach: async ({ before }) => void (await runTo(before)),
    ways: {
      async record({ body, after }) {
        await runTo(after, { breakpoints: [{ file, line: body, record: ['value'] }] });
        const values: number[] = [];
        while (values.length < TURNS) {
          const page = { what: 'records', start: values.length, count: TURNS };
          const rows = (await call<{ records: Records[] }>('inspect', page)).records[0]?.rows ?? [];
          if (rows.length === 0) break;
          values.push(...rows.map((row) => Number(row.values.value)));
        }
        return values;
      },
    },
    close: () => call('close', {}),
  };
}
