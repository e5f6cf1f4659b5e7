// A runner passes a test's prints on late, or only once its file is over. So a stop would come without them.
import { stripVTControlCharacters } from 'node:util';

const KEPT_CHARS = 100_000;

interface Stream {
  write: (...args: unknown[]) => unknown;
}

/** Node's `Console`, which every runner's extends. */
interface ConsoleLike {
  _stdout?: Stream;
  _stderr?: Stream;
}

/** For `watch`: leaves out what the runner itself is writing. The nearest caller outside Node tells. */
export function unlessFromRunner(text: string): string {
  const frames = (new Error().stack ?? '').split('\n').slice(1);
  const caller = frames.find((frame) => /:\d+/.test(frame) && !/\bnode:|node-recorder/.test(frame));
  return caller === undefined || /[\\/]node_modules[\\/](mocha|tape)[\\/]/.test(caller) ? '' : text;
}

/** A copy of what the running tests have printed. */
export class Prints {
  #text = '';
  readonly #watched = new WeakSet();

  get text(): string {
    return stripVTControlCharacters(this.#text);
  }

  clear(): void {
    this.#text = '';
  }

  add(text: string): void {
    this.#text += text;
    if (this.#text.length > 2 * KEPT_CHARS) this.#text = this.#text.slice(-KEPT_CHARS);
  }

  /** It wraps the streams and not the methods, in which runners count frames to find the line that printed. */
  watch(console: unknown, plain = (text: string): string => text): void {
    const { _stdout, _stderr } = Object(console) as ConsoleLike;
    for (const stream of [_stdout, _stderr]) {
      if (!stream?.write || this.#watched.has(stream)) continue;
      this.#watched.add(stream);
      const { write } = stream;
      const copying = (...args: unknown[]): unknown => {
        // node:test sends its own reports the same way, as bytes.
        if (typeof args[0] === 'string') this.add(plain(args[0]));
        return Reflect.apply(write, stream, args);
      };
      Object.defineProperty(stream, 'write', { value: copying, writable: true, configurable: true });
    }
  }
}
