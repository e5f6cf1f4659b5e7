// MCP over stdio: the shortcut answers what it knows, and the SDK gets the rest.
import type { Readable, Writable } from 'node:stream';
import { onLines } from '../../support/lines.js';
import type { McpOptions } from '../handlers.js';
import type { SdkLink } from './sdk-link.js';
import { Shortcut } from './shortcut.js';

export function serveStdio(input: Readable, output: Writable, options: McpOptions): void {
  const send = (message: object): void => void output.write(`${JSON.stringify(message)}\n`);
  let loading: Promise<SdkLink> | undefined;
  const sdk = (): Promise<SdkLink> =>
    (loading ??= import('./sdk-link.js').then(
      ({ SdkLink }) => new SdkLink(options, send, shortcut.greeting),
    ));
  const shortcut: Shortcut = new Shortcut(options, send, sdk);

  onLines(input, (line) => {
    let message: unknown;
    try {
      message = JSON.parse(line);
    } catch {
      if (line.trim()) options.log.warn('MCP: ignored a line that is no JSON');
      return;
    }
    if (!shortcut.take(message)) void sdk().then((link) => link.receive(message));
  });
  const close = (): void => {
    shortcut.close();
    void loading?.then((link) => link.close());
  };
  input.on('end', close).on('close', close);
}
