import { INSERTION_END, INSERTION_START } from '../tables.js';

const literally = (text: string): string => text.replace(/[*$]/g, '\\$&');
/** A function's text may end inside the insertion that closes its body. */
const INSERTION = new RegExp(`${literally(INSERTION_START)}[^]*?(${literally(INSERTION_END)}|$)`, 'g');

/** A function's text is often run elsewhere, as in a worker pool, where no recorder would be. */
export function keepFunctionText(functionPrototype: object): void {
  const original = Reflect.get(functionPrototype, 'toString') as (this: unknown) => string;
  const replacement = {
    toString(this: unknown): string {
      const text = original.call(this === replacement.toString ? original : this);
      return text.includes(INSERTION_START) ? text.replace(INSERTION, '') : text;
    },
  } as { toString: object };
  Object.setPrototypeOf(replacement.toString, functionPrototype);
  Reflect.set(functionPrototype, 'toString', replacement.toString);
}
