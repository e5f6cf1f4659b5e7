import { plural } from '../../../../support/text.js';
import { typeOf } from './reflect.js';

interface Handle {
  address?: () => string | { address?: string; port?: number } | null;
  remoteAddress?: string;
  remotePort?: number;
  spawnargs?: string[];
  pid?: number;
  fd?: number;
  _handle?: { reading?: boolean };
}

const NAMES: Record<string, string> = {
  Timeout: 'timer (setTimeout or setInterval)',
  Immediate: 'setImmediate callback',
  FSReqCallback: 'file operation',
  FSReqPromise: 'file operation',
  FSEventWrap: 'file watcher',
  StatWatcher: 'file watcher',
  GetAddrInfoReqWrap: 'DNS lookup',
  MessagePort: 'message port (a worker thread or channel)',
};
/** Those that `describe` tells better. */
const DESCRIBED = /^(TCP\w*Wrap|PipeWrap|PipeServerWrap|TTYWrap|ProcessWrap|UDPWrap)$/;

/** What keeps the event loop alive, a line each. */
export function pendingWork(): string[] {
  const handles = (process as unknown as { _getActiveHandles(): Handle[] })._getActiveHandles();
  const resources = process.getActiveResourcesInfo().filter((type) => !DESCRIBED.test(type));
  const counts = new Map<string, number>();
  for (const line of [...handles.flatMap(describe), ...resources.map((type) => NAMES[type] ?? type)]) {
    counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return [...counts]
    .slice(0, 50)
    .map(([line, count]) => (count > 1 ? `${line}, ${plural(count, 'time')}` : line));
}

/** A worker thread hands its output to the main one a piece at a time, and the rest waits for its event loop. */
export function unsentOutput(): string {
  const streams = [process.stdout, process.stderr] as { writableBuffer?: { chunk: unknown }[] }[];
  return streams
    .flatMap(({ writableBuffer = [] }) => writableBuffer.map(({ chunk }) => String(chunk)))
    .join('');
}

function describe(handle: Handle): string[] {
  if (handle.spawnargs)
    return [`child process ${handle.pid ?? ''}: ${handle.spawnargs.join(' ').slice(0, 100)}`];
  if (handle.remotePort) return [`connection with ${handle.remoteAddress ?? ''}:${handle.remotePort}`];
  const address = handle.address?.();
  if (typeof address === 'string') return [`server listening on ${address}`];
  if (address?.port) return [`server listening on ${address.address ?? ''}:${address.port}`];
  // An output stream has a handle too, but only reading keeps the loop alive.
  if (!handle._handle?.reading) return typeOf(handle) === 'Pipe' ? ['IPC channel to another process'] : [];
  return [handle.fd === 0 ? 'reading stdin' : 'reading a pipe'];
}
