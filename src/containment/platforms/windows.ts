import path from 'node:path';
import { exists as pidExists } from './exists.js';
import { END, HelperProcess } from './helper-process.js';
import type { Listener, ProcessTable } from './process-table.js';
import { batched, checked, type Row } from './rows.js';
import { runTool, type RunTool } from './tools.js';

/**
 * Reads a WQL condition from each line, and prints one process a line, with tabs between its pid, parent, start
 * time, executable and command line. It has no double quote, which PowerShell's command line would drop.
 */
export const SCRIPT = String.raw`
$ErrorActionPreference = 'Stop';
$out = New-Object IO.StreamWriter ([Console]::OpenStandardOutput()), (New-Object Text.UTF8Encoding $false);
while ($null -ne ($condition = [Console]::In.ReadLine())) {
  $failure = '';
  try {
    foreach ($p in Get-CimInstance Win32_Process -Filter $condition) {
      if (-not $p.CreationDate) { continue };
      $start = ([DateTimeOffset]$p.CreationDate).ToUnixTimeMilliseconds();
      $command = [string]$p.CommandLine -replace '\s', ' ';
      $out.WriteLine(($p.ProcessId, $p.ParentProcessId, $start, $p.ExecutablePath, $command) -join [char]9)
    }
  } catch { $failure = 'the query failed: ' + ($_.Exception.Message -replace '\s', ' ') };
  $out.WriteLine('${END} ' + $failure);
  $out.Flush()
}`.replace(/\n */g, ' ');

/** By its full path, since Windows would look for a bare name in the current folder first. */
function systemFile(name: string): string {
  return path.win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

function startPowerShell(): Pick<HelperProcess, 'ask'> {
  const args = ['-NoProfile', '-NonInteractive', '-InputFormat', 'None', '-Command', SCRIPT];
  return new HelperProcess(systemFile('WindowsPowerShell/v1.0/powershell.exe'), args);
}

function parseRows(text: string): Row[] {
  return [...text.matchAll(/^(\d+)\t(\d+)\t(\d+)\t([^\t]*)\t(.*)$/gm)].map(
    ([, pid, parent, start = '', executable, command = '']) => ({
      info: { pid: Number(pid), start, parent: Number(parent) },
      executable: executable || undefined,
      command,
    }),
  );
}

/** `netstat` translates the state's name, so a listener is known by its remote port, which is 0. */
function parseListeners(text: string, pid: number): Listener[] {
  return [...text.matchAll(/^ *TCP +\[?(\S+?)\]?:(\d+) +\S+:0 .* (\d+) *$/gm)]
    .filter(([, , , owner]) => Number(owner) === pid)
    .map(([, host = '', port]) => ({ host, port: Number(port) }));
}

export function windows(
  powerShell = startPowerShell(),
  run: RunTool = runTool,
  exists = pidExists,
): ProcessTable {
  // A process that has ended stays in the table for as long as anyone holds a handle to it.
  const query = async (condition: string): Promise<Row[]> =>
    checked(parseRows(await powerShell.ask(condition)), 'PowerShell').filter(({ info }) => exists(info.pid));
  const rowOf = batched((pids) => query(pids.map((pid) => `ProcessId=${pid}`).join(' OR ')), exists);

  return {
    bootId: () => '',
    bootSession: () => Promise.resolve(undefined),
    pidNamespace: () => '',
    isAlive: exists,
    lookup: async (pid) => (await rowOf(pid))?.info,

    // Windows shows nobody else's environment, so there are no marks: proof is by record and by parent.
    list: async (_marks, since) =>
      (await query('ProcessId>0'))
        .filter(({ info }) => Number(info.start) >= since)
        .map(({ info }) => ({ ...info, marked: false })),

    async programOf(pid) {
      const row = await rowOf(pid);
      if (!row) return undefined;
      const words = row.command.match(/(?:"[^"]*"|\S)+/g) ?? [];
      return { executable: row.executable, argv: words.map((word) => word.replaceAll('"', '')) };
    },

    listeningPorts: async (pid) => parseListeners(await run(systemFile('netstat.exe'), ['-ano']), pid),
  };
}
