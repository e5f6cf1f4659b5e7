// The listings are written in the formats of our PowerShell query and of netstat. They were not captured on Windows.
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { windows } from '../../../../src/containment/platforms/windows.js';
import { chooseVictims } from '../../../../src/containment/victims.js';

// A pid of our own that is none of the table's.
beforeEach(() => void vi.stubGlobal('process', { ...process, pid: 77 }));
afterEach(() => void vi.unstubAllGlobals());

const NODE = 'C:\\Program Files\\nodejs\\node.exe';
const TABLE = [
  [0, 0, 1772400000000, '', ''],
  [4, 0, 1772400000000, '', ''],
  [77, 4, 1772400000001, NODE, 'vitest'],
  [5000, 4000, 1772443800000, NODE, `"${NODE}" worker.cjs`],
  [5004, 5000, 1772443801000, NODE, `"${NODE}"  "my app.js" --name="a b"`],
  [5008, 5004, 1772443802000, '', ''],
  // It has ended, but a handle to it is open.
  [5012, 5004, 1772443802000, '', ''],
  // Its parent was an earlier process with the pid 5004.
  [6000, 5004, 1772443800500, 'C:\\Windows\\notepad.exe', 'notepad'],
].map((row) => `${row.join('\t')}\r\n`);
const NETSTAT = [
  '',
  '  Proto  Lokale Adresse         Remoteadresse          Status           PID',
  '  TCP    0.0.0.0:135            0.0.0.0:0              ABHÖREN         15004',
  '  TCP    127.0.0.1:9229         0.0.0.0:0              ABHÖREN         5004',
  '  TCP    127.0.0.1:9229         127.0.0.1:50110        HERGESTELLT     5004',
  '  TCP    [::]:3000              [::]:0                 ABHÖREN         5004',
  '  UDP    0.0.0.0:5353           *:*                                    5004',
  '',
].join('\r\n');

const table = windows(
  { ask: async () => TABLE.join('') },
  async () => NETSTAT,
  (pid) => pid !== 5012,
);

it('reads one process', async () => {
  expect(await table.lookup(5004)).toEqual({ pid: 5004, parent: 5000, start: '1772443801000' });
  expect(await table.programOf(5004)).toEqual({ executable: NODE, argv: [NODE, 'my app.js', '--name=a b'] });
  expect(await table.lookup(999)).toBeUndefined();
});

it("proves processes by their parents, but not by a recycled parent's pid", async () => {
  const worker = { ...(await table.lookup(5000))!, role: 'worker' as const };
  const claim = { marks: { variable: 'M' }, since: worker.start, known: [worker], keepChildren: false };
  const listing = await table.list(claim.marks, Number(claim.since));
  expect(listing.map(({ pid }) => pid)).toEqual([5000, 5004, 5008, 6000]);
  expect(chooseVictims(claim, listing).map(({ pid }) => pid)).toEqual([5000, 5004, 5008]);
});

it('reads listeners in any display language', async () => {
  expect(await table.listeningPorts(5004)).toEqual([
    { host: '127.0.0.1', port: 9229 },
    { host: '::', port: 3000 },
  ]);
});
