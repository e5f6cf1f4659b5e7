import type { Listener, ProcessTable, ProcessInfo } from './platform.js';
import type { Tools } from './tools.js';

const POWERSHELL = 'powershell.exe';

/** Prints one process a line, with tabs between pid, parent, start time, executable and command line. */
function query(filter = ''): string[] {
  const start = '([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds()';
  const fields = `$_.ProcessId, $_.ParentProcessId, ${start}, $_.ExecutablePath, ($_.CommandLine -replace '\\s', ' ')`;
  const script = [
    '[Console]::OutputEncoding = New-Object Text.UTF8Encoding $false;',
    `Get-CimInstance Win32_Process ${filter} | Where-Object CreationDate |`,
    `ForEach-Object { [Console]::WriteLine((${fields}) -join [char]9) }`,
  ];
  return ['-NoProfile', '-NonInteractive', '-Command', script.join(' ')];
}

interface Row {
  info: ProcessInfo;
  executable: string;
  command: string;
}

function parseRows(text: string): Row[] {
  return [...text.matchAll(/^(\d+)\t(\d+)\t(\d+)\t([^\t]*)\t(.*)$/gm)].map(
    ([, pid, parent, start = '', executable = '', command = '']) => ({
      info: { pid: Number(pid), start, parent: Number(parent) },
      executable,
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

export function windows(tools: Tools): ProcessTable {
  const rowOf = (pid: number): Row | undefined =>
    tools.exists(pid) ? parseRows(tools.ask(POWERSHELL, query(`-Filter 'ProcessId=${pid}'`)))[0] : undefined;

  return {
    bootId: () => '',
    pidNamespace: () => '',
    isAlive: (pid) => tools.exists(pid),
    lookup: (pid) => rowOf(pid)?.info,

    // Windows shows nobody else's environment, so there are no marks: proof is by record and by parent.
    list: async (_marks, since) =>
      parseRows(await tools.survey(POWERSHELL, query()))
        .filter(({ info }) => Number(info.start) >= since)
        .map(({ info }) => ({ ...info, marked: false })),

    programOf(pid) {
      const row = rowOf(pid);
      if (!row) return undefined;
      const words = row.command.match(/(?:"[^"]*"|\S)+/g) ?? [];
      return { executable: row.executable || undefined, argv: words.map((word) => word.replaceAll('"', '')) };
    },

    listeningPorts: (pid) => parseListeners(tools.ask('netstat.exe', ['-ano']), pid),
  };
}
