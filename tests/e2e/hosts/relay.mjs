// Runs a command in a network namespace whose only open port leads to the test's mock model.
// Arguments: PORT SOCKET COMMAND...
import { execFileSync, spawn } from 'node:child_process';
import net from 'node:net';
import process from 'node:process';
import { pipeline } from 'node:stream';

const [port, socket, file, ...args] = process.argv.slice(2);

// A new namespace's loopback is down.
execFileSync('ip', ['link', 'set', 'lo', 'up']);

net
  .createServer((client) => pipeline(client, net.connect(socket), client, () => undefined))
  .listen(Number(port), '127.0.0.1', () => {
    spawn(file, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
  });
