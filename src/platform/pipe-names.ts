// A named pipe of Windows lies in no folder. Ours carry a folder in their name, as a Unix socket's path does, so that a
// process which knows only the address finds the files that go with it.
const PIPES = '\\\\.\\pipe\\';

/** Any user can make a pipe, so its name must not be known ahead. */
export function pipeIn(folder: string): string {
  return `${PIPES}${folder}\\${crypto.randomUUID()}`;
}

/** The address of a socket or of a pipe, as a path in its folder. */
export function pathOfAddress(address: string): string {
  return address.startsWith(PIPES) ? address.slice(PIPES.length) : address;
}
