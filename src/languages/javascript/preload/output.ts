import { fstatSync, readFileSync } from 'node:fs';
import { sessionFile } from './variables.js';

interface Stream {
  fd: number;
  _handle?: { setBlocking?(blocking: boolean): void };
}

/**
 * What a full pipe does not take at once, Node keeps for the event loop. It would be missing at a stop, and lost at an
 * exit. The debug session's pipe stands for a terminal, to which Node writes synchronously, so it gets the same.
 */
export function writeOutputAtOnce(socket: string): void {
  const pipe = readFileSync(sessionFile(socket, 'output'), 'utf8');
  for (const name of ['stdout', 'stderr']) {
    const original = Object.getOwnPropertyDescriptor(process, name);
    Object.defineProperty(process, name, {
      ...original,
      get() {
        const stream = original?.get?.call(process) as Stream;
        if (original) Object.defineProperty(process, name, original);
        // Without `bigint`, Node 20 to 24 keep the result where `realpathSync` reads it, and stop resolving links.
        const stats = stream._handle && fstatSync(stream.fd, { bigint: true });
        if (stats && `${stats.dev}:${stats.ino}` === pipe) stream._handle?.setBlocking?.(true);
        return stream;
      },
    });
  }
}
