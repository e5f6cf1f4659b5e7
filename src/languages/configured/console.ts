import { Tail } from '../../support/text.js';
import type { Host } from '../language.js';

/** A debugger's own messages. Mostly banners, so they are passed on only when they may explain a failure. */
export class DebuggerConsole {
  #text = new Tail();

  constructor(private readonly host: Host) {}

  add(output: string): void {
    this.#text.add(output);
  }

  report(): void {
    const text = String(this.#text);
    this.#text = new Tail();
    if (text) this.host.note(`The debugger printed: ${text}`);
  }
}
