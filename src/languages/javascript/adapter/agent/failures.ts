import { clip } from '../../../../support/text.js';
import { FAILURE_CHARS, fieldsOf } from '../../runners/failure.js';
import type { ErrorText, Failure, KeptFrame, RawStack, ScopeLayout, TestFailed } from './contract.js';
import { FrameValues } from './frame-values.js';
import type { Previews } from './previews.js';
import { dataOf, errorText, isError, isObject, stackOf, textOf } from './reflect.js';

interface Throw {
  stack: RawStack;
  frames: Map<number, FrameValues>;
}

const MAX_CAUSES = 8;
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
  #chain: unknown[] = [];
  #current: { error: unknown; fatal: boolean; failed?: TestFailed } | undefined;

  constructor(private readonly previews: Previews) {}

  /**
   * A rethrow changes nothing: the first throw is where things went wrong. An equal primitive may be thrown
   * afresh, so there only a throw that is not `inProject` counts as a rethrow.
   */
  thrown(error: unknown, stack: RawStack, inProject: boolean): void {
    this.#filling = undefined;
    if (this.#throwOf(error) && (isObject(error) || !inProject)) return;
    this.#filling = { stack, frames: new Map() };
    if (isObject(error)) this.#throws.set(error, this.#filling);
    else this.#primitive = { value: error, thrown: this.#filling };
  }

  /** What an earlier test threw says nothing of an equal value in this one. */
  testBegan(): void {
    this.#primitive = undefined;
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

  /** The stop is over, so its errors must not outlive the program's own use of them. */
  release(): void {
    this.#current = undefined;
    this.#filling = undefined;
    this.#chain = [];
  }

  frame({ error, index }: KeptFrame): FrameValues | undefined {
    return this.#throwOf(this.#chain[error])?.frames.get(index);
  }

  current(): Failure {
    const { error, fatal = false, failed } = this.#current ?? {};
    const text = { ...this.describe(error), ...failed };
    // Vitest may give its plain copy of the error.
    return { ...text, stack: text.stack ?? textOf(error, 'stack'), fatal };
  }

  /** The error of this stop. `frame` then gives its frames, and those of its causes. */
  describe(error: unknown): ErrorText & Pick<Failure, 'causes' | 'details'> {
    const chain = new Set([error]);
    for (const each of chain) {
      for (const cause of causesOf(each)) if (chain.size <= MAX_CAUSES) chain.add(cause);
    }
    this.#chain = [...chain];
    const text = this.text(error);
    return {
      ...text,
      details: isError(error)
        ? fieldsOf(error, text.message, (value) => this.previews.line(value))
        : undefined,
      causes: this.#chain.slice(1).map((cause) => this.text(cause)),
    };
  }

  text(error: unknown): ErrorText {
    const thrownAt = this.#throwOf(error)?.stack;
    if (!isError(error)) return { type: 'thrown value', message: this.previews.line(error), thrownAt };
    return {
      type: errorText(error, 'name'),
      message: clip(errorText(error, 'message'), FAILURE_CHARS),
      stack: stackOf(error)?.slice(-STACK_CHARS),
      thrownAt,
    };
  }

  #throwOf(error: unknown): Throw | undefined {
    if (isObject(error)) return this.#throws.get(error);
    return Object.is(this.#primitive?.value, error) ? this.#primitive?.thrown : undefined;
  }
}

/** Its `cause`, the members of an `AggregateError`, and both errors of a `SuppressedError`. */
function causesOf(error: unknown): unknown[] {
  const cause = dataOf(error, 'cause');
  const members = dataOf(error, 'errors');
  const suppressed = dataOf(error, 'suppressed');
  return [
    // `node:test` gives a timeout its own message as the cause.
    cause === textOf(error, 'message') ? undefined : cause,
    ...Array.from({ length: MAX_CAUSES }, (_, index) => dataOf(members, index)),
    ...(suppressed === undefined ? [] : [dataOf(error, 'error'), suppressed]),
  ].filter((each) => each !== undefined);
}
