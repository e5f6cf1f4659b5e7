import { SocketAddress } from 'node:net';
import os from 'node:os';
import type { Listener } from './process-table.js';
import { numbersIn, readLink, readText } from './procfs.js';

const LISTENING = '0A';

/** The kernel prints an address as 32-bit words in the machine's byte order. */
function hostFrom(hex: string): string {
  const bytes = Buffer.from(hex, 'hex');
  if (os.endianness() === 'LE') bytes.swap32();
  if (bytes.length === 4) return bytes.join('.');
  const address = bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:');
  return new SocketAddress({ address, family: 'ipv6' }).address;
}

function listenersIn(table: string, sockets: ReadonlySet<string | undefined>): Listener[] {
  return table.split('\n').flatMap((line) => {
    const [, local = '', , state, , , , , , inode = ''] = line.trim().split(/\s+/);
    if (state !== LISTENING || !sockets.has(`socket:[${inode}]`)) return [];
    const [host = '', port = ''] = local.split(':');
    return [{ host: hostFrom(host), port: parseInt(port, 16) }];
  });
}

export function listeningPorts(pid: number): Listener[] {
  const sockets = new Set(numbersIn(`/proc/${pid}/fd`).map((fd) => readLink(`/proc/${pid}/fd/${fd}`)));
  // Our own table, not the pid's: a port in another network namespace is somebody else's port here.
  return ['tcp', 'tcp6'].flatMap((name) => listenersIn(readText(`/proc/self/net/${name}`) ?? '', sockets));
}
