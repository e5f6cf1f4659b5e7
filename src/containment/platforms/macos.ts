import path from 'node:path';
import { ignore } from '../../support/async.js';
import { exists as pidExists } from './exists.js';
import type { Listener, ProcessTable } from './process-table.js';
import { batched, checked, type Row } from './rows.js';
import { runTool, type RunTool } from './tools.js';

const PS = '/bin/ps';
const LSOF = '/usr/sbin/lsof';
// `ps` prints no usable session id on macOS. A process group lies within one session, so it stands in.
const COLUMNS = ['pid', 'ppid', 'pgid', 'state', 'lstart', 'command'].flatMap((name) => ['-o', `${name}=`]);
const ROW = /^ *(\d+) +(\d+) +(\d+) +(\S+) +\w{3} (\w{3}) +(\d+) (\d\d:\d\d:\d\d) (\d{4}) *(.*)$/;

function parseRows(text: string): Row[] {
  return text.split('\n').flatMap((line) => {
    const [, pid, parent, group, state = '', month, day, time, year, command = ''] = ROW.exec(line) ?? [];
    const start = Date.parse([day, month, year, time, 'GMT'].join(' '));
    if (pid === undefined || state.startsWith('Z') || Number.isNaN(start)) return [];
    const info = { pid: Number(pid), start: String(start), parent: Number(parent), session: Number(group) };
    return [{ info, command }];
  });
}

/** `lsof -F tn` prints one field a line: a socket's type (`tIPv6`), then its name (`n[::1]:9229`, `n*:80`). */
function parseListeners(text: string): Listener[] {
  return [...text.matchAll(/^t(IPv[46])\nn\[?(.*?)\]?:(\d+)$/gm)].map(([, family, host = '', port]) => {
    const everywhere = family === 'IPv4' ? '0.0.0.0' : '::';
    return { host: host === '*' ? everywhere : host, port: Number(port) };
  });
}

export function macos(run: RunTool = runTool, exists = pidExists): ProcessTable {
  const ps = async (...args: string[]): Promise<Row[]> =>
    checked(parseRows(await run(PS, [...args, ...COLUMNS])), 'ps');
  const rowOf = batched((pids) => ps('-ww', '-p', pids.join(',')), exists);

  /** `ps` gives the name that the program was started by, such as `./a.out`. `lsof` is slower, but gives its path. */
  async function executableOf(pid: number): Promise<string | undefined> {
    const name = (await run(PS, ['-ww', '-o', 'comm=', '-p', String(pid)])).trim();
    if (path.isAbsolute(name)) return name;
    const mapped = await run(LSOF, ['-wnP', '-a', '-p', String(pid), '-d', 'txt', '-Fn']).catch(ignore);
    return /^n(\/.*)$/m.exec(mapped ?? '')?.[1] ?? (name || undefined);
  }

  return {
    bootId: () => '',
    bootSession: () =>
      run('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid']).then((id) => id.trim() || undefined, ignore),
    pidNamespace: () => '',
    isAlive: exists,
    lookup: async (pid) => (await rowOf(pid))?.info,

    async list(marks, since) {
      // -E appends the environment to the command. The plain listing shows where one ends and the other begins.
      const plain = await ps('-axww');
      const full = await ps('-axwwE');
      const commands = new Map(plain.map(({ info, command }) => [info.pid, command]));
      return full
        .filter(({ info }) => Number(info.start) >= since)
        .map(({ info, command }) => {
          const own = commands.get(info.pid);
          const environment = own !== undefined && command.startsWith(own) ? command.slice(own.length) : '';
          return { ...info, marked: environment.includes(` ${marks.variable}=`) };
        });
    },

    async programOf(pid) {
      const row = await rowOf(pid);
      if (!row) return undefined;
      return { executable: await executableOf(pid), argv: row.command.split(' ') };
    },

    listeningPorts: async (pid) =>
      parseListeners(await run(LSOF, ['-wnP', '-a', '-p', String(pid), '-iTCP', '-sTCP:LISTEN', '-Ftn'])),
  };
}
