// The listings are written in the formats of ps and lsof. They were not captured on a Mac.
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { macos } from '../../../../src/containment/platforms/macos.js';
import { chooseVictims } from '../../../../src/containment/victims.js';

// A pid of our own that is none of the table's.
beforeEach(() => void vi.stubGlobal('process', { ...process, pid: 77 }));
afterEach(() => void vi.unstubAllGlobals());

const variable = `BREAKWATER_MARK_${'A'.repeat(24)}`;
const ours = ` HOME=/Users/a ${variable}=1 TERM=xterm`;
const TABLE: [row: string, environment: string][] = [
  ['    1     0     1 Ss   Sat Feb 28 08:00:00 2026     /sbin/launchd', ''],
  ['  400     1   400 S    Mon Mar  2 09:00:00 2026     node breakwater.cjs stdio', ' HOME=/Users/a'],
  ['  500   400   500 Ss   Mon Mar  2 09:30:00 2026     node worker.cjs', ours],
  ['  501   500   501 SX   Mon Mar  2 09:30:01 2026     /usr/bin/python3 app.py', ours],
  ['  502     1   502 Ss   Mon Mar  2 09:30:02 2026     redis-server', ours],
  ['  503     1   500 S    Mon Mar  2 09:30:02 2026     sleep 600', ''],
  ['  504   501   501 Z    Mon Mar  2 09:30:02 2026     <defunct>', ''],
  [`  600     1   600 S+   Mon Mar  2 09:31:00 2026     grep ${variable}=1 notes`, ' HOME=/Users/a'],
  ['12601     1 12601 R    Tue Mar 10 10:00:00 2026     /Applications/Some App.app/run', ' HOME=/Users/a'],
];
const LSOF = 'p501\nf5\ntIPv4\nn127.0.0.1:5678\nf6\ntIPv6\nn[::1]:9229\nf7\ntIPv4\nn*:80\nf8\ntIPv6\nn*:81\n';

const SELF = '77 1 1 S Sun Mar  1 09:00:00 2026 vitest\n';

function setUp(self = SELF) {
  const calls: string[][] = [];
  const table = macos(
    async (file, args) => {
      calls.push(args);
      if (args.includes('txt')) return 'p600\nftxt\nn/usr/bin/grep\nftxt\nn/usr/lib/dyld\n';
      if (file.endsWith('lsof')) return LSOF;
      if (args.includes('comm=')) return args.includes('600') ? 'grep\n' : '/usr/bin/python3\n';
      return self + TABLE.map(([row, env]) => row + (args[0]!.includes('E') ? env : '')).join('\n');
    },
    (pid) => pid !== 999,
  );
  return { table, calls };
}

it('reads several processes with one ps, and counts a zombie as dead', async () => {
  const { table, calls } = setUp();
  const start = String(Date.UTC(2026, 2, 2, 9, 30, 1));
  expect(await Promise.all([501, 504, 999].map(table.lookup))).toEqual([
    { pid: 501, parent: 500, session: 501, start },
    undefined,
    undefined,
  ]);
  expect([table.isAlive(501), table.isAlive(999)]).toEqual([true, false]);
  expect(calls).toEqual([expect.arrayContaining(['77,501,504'])]);
  expect(await table.programOf(501)).toEqual({
    executable: '/usr/bin/python3',
    argv: ['/usr/bin/python3', 'app.py'],
  });
});

it('finds the path of a program that was started by a relative name', async () => {
  expect((await setUp().table.programOf(600))?.executable).toBe('/usr/bin/grep');
});

it('does not believe a ps that leaves out the process that asks', async () => {
  const { table } = setUp('');
  await expect(table.lookup(777)).rejects.toThrow('ps does not list');
  await expect(table.list({ variable }, 1)).rejects.toThrow('ps does not list');
});

it('proves processes by environment and process group, but not by a mark among the arguments', async () => {
  const { table } = setUp();
  const worker = { ...(await table.lookup(500))!, role: 'worker' as const };
  const claim = { marks: { variable }, since: worker.start, known: [worker], keepChildren: false };
  const listing = await table.list(claim.marks, Number(claim.since));
  expect(listing.map(({ pid }) => pid)).toEqual([500, 501, 502, 503, 600, 12601]);
  expect(chooseVictims(claim, listing).map(({ pid }) => pid)).toEqual([500, 501, 502, 503]);
});

it('reads listeners', async () => {
  expect(await setUp().table.listeningPorts(501)).toEqual([
    { host: '127.0.0.1', port: 5678 },
    { host: '::1', port: 9229 },
    { host: '0.0.0.0', port: 80 },
    { host: '::', port: 81 },
  ]);
});
