import type { ChildProcess } from 'node:child_process';
import { createServer, type Socket } from 'node:net';
import path from 'node:path';
import { nextEvent } from '../json-lines.js';
import type { Workbench } from '../workbench.js';

/** Starts a program that connects to the Unix socket in its `FLOOR_SOCKET`. */
export async function callBack(
  bench: Workbench,
  start: (env: NodeJS.ProcessEnv) => ChildProcess,
): Promise<{ child: ChildProcess; socket: Socket }> {
  const address = path.join(bench.folder, `floor-${process.pid}.sock`);
  const server = createServer().listen(address);
  try {
    const child = start({ FLOOR_SOCKET: address });
    return { child, socket: await nextEvent<Socket>(server, 'connection') };
  } finally {
    server.close();
  }
}
