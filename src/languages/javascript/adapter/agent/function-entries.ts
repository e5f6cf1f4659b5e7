import { callers } from './call-sites.js';

/** For a function that begins with a loop: tells a new call from the loop's next turn, by the stack's depth. */
export class FunctionEntries {
  readonly #open = new Set<string>();

  isNew(site: number): boolean {
    return this.#open.size < this.#open.add(keyFor(site)).size;
  }

  /** Returns false, as a condition that does not pause. */
  left(site: number): false {
    this.#open.delete(keyFor(site));
    return false;
  }

  /** An exception may have ended any of them. */
  forget(): void {
    this.#open.clear();
  }
}

function keyFor(site: number): string {
  const frames = callers().filter(({ awaiting }) => !awaiting);
  return `${site}:${frames[0]?.key ?? ''}:${frames.filter(({ key }) => key === frames[0]?.key).length}`;
}
