/** Stands in for the variables that V8 cannot give, or would give wrongly. Resolved expressions call it. */
export class UnreadableVariables {
  readonly #lent = new Map<string, unknown>();

  unset(message: string): never {
    throw new ReferenceError(message);
  }

  /** A variable that V8 may have dropped: its value, or the one lent from its own frame under `key`. */
  outer(read: () => unknown, key: string, message: string): unknown {
    try {
      return read();
    } catch {
      if (this.#lent.has(key)) return this.#lent.get(key);
      throw new ReferenceError(message);
    }
  }

  lend(key: string, read: () => unknown): void {
    this.#lent.set(key, read());
  }

  forget(): void {
    this.#lent.clear();
  }
}
