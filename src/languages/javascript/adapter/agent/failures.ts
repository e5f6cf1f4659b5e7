import { clip } from '../../../../support/text.js';
import type { ErrorText, Failure, RawStack, ScopeLayout, TestFailed } from './contract.js';
import { FrameValues } from './frame-values.js';
import type { Previews } from './previews.js';
import { dataOf, errorText, isError, isObject, stackOf, textOf } from './reflect.js';

interface Throw {
  stack: RawStack;
  frames: Map<number, FrameValues>;
}

const MAX_CAUSES = 8;
const MESSAGE_CHARS = 2000;
const STACK_CHARS = 20_000;

/**
 * Whether anyone handles an exception is known only once its frames are gone. So their variables are kept with
 * the error at the throw, and shown if it turns out to end the program or to fail a test.
 */
export class Failures {
  readonly #throws = new WeakMap<object, Throw>();
  readonly #reported = new WeakSet();
  #primitive: { value: unknown; thrown: Throw } | undefined;
  #filling: Throw | undefined;
  #current: { error: unknown; fatal: boolean; failed?: TestFailed } | undefined;

  constructor(private readonly previews: Previews) {}

  /** A rethrow changes nothing: the first throw is where things went wrong. */
  thrown(error: unknown, stack: RawStack): void {
    this.#filling = undefined;
    if (isObject(error) && this.#throws.has(error)) return;
    this.#filling = { stack, frames: new Map() };
    if (isObject(error)) this.#throws.set(error, this.#filling);
    else this.#primitive = { value: error, thrown: this.#filling };
  }

  /** Adds frames to the throw just noted. */
  keep(layouts: ScopeLayout[], objects: unknown[]): void {
    for (const layout of layouts) this.#filling?.frames.set(layout.frame, FrameValues.take(layout, objects));
  }

  /** Makes this the current failure, unless it has been one before. */
  raise(error: unknown, fatal: boolean, failed?: TestFailed): boolean {
    if (isObject(error)) {
      if (this.#reported.has(error)) return false;
      this.#reported.add(error);
    }
    this.#current = { error, fatal, failed };
    return true;
  }

  /** The stop is over, so its error must not outlive the program's own use of it. */
  release(): void {
    this.#current = undefined;
    this.#filling = undefined;
  }

  frame(index: number): FrameValues | undefined {
    return this.#throwOf(this.#current?.error)?.frames.get(index);
  }

  current(): Failure {
    const { error, fatal = false, failed } = this.#current ?? {};
    const text = { ...this.describe(error), ...failed };
    // Vitest may give its plain copy of the error.
    const stack = text.stack ?? textOf(error, 'stack');
    return {
      ...text,
      message: clip(text.message, MESSAGE_CHARS),
      stack,
      thrownAt: this.#throwOf(error)?.stack,
      fatal,
    };
  }

  describe(error: unknown): ErrorText & Pick<Failure, 'causes'> {
    const chain = [error];
    for (let at = causeOf(error); at !== undefined && chain.length <= MAX_CAUSES; at = causeOf(at)) {
      if (chain.includes(at)) break;
      chain.push(at);
    }
    return { ...this.#text(error), causes: chain.slice(1).map((cause) => this.#text(cause)) };
  }

  #throwOf(error: unknown): Throw | undefined {
    if (isObject(error)) return this.#throws.get(error);
    return Object.is(this.#primitive?.value, error) ? this.#primitive?.thrown : undefined;
  }

  #text(error: unknown): ErrorText {
    if (!isError(error)) return { type: 'thrown value', message: this.previews.line(error) };
    const stack = stackOf(error);
    return {
      type: errorText(error, 'name'),
      message: clip(errorText(error, 'message'), MESSAGE_CHARS),
      stack: stack?.slice(-STACK_CHARS),
    };
  }
}

function causeOf(error: unknown): unknown {
  return dataOf(error, 'cause') ?? dataOf(dataOf(error, 'errors'), 0);
}
