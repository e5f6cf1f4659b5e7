import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { outlineOf, shortName } from './outline.js';
import type { Lines } from './syntax.js';

/** Its lines are those on which a call of it can first break. */
export interface Declaration extends Lines {
  file: string;
  /** Why its count of calls may be too high. */
  caveat?: string;
  /**
   * As Xdebug wants them: `App\total` or `App\Cart::total`. Xdebug 3.2 names a call after the object's class, so a
   * method has a further name for each class that inherits it.
   */
  names: string[];
}

const SKIPPED = /^(\.|vendor$|node_modules$)/;
const RESUMPTIONS = 'this generator starts with a loop, so a resumption may count as a call';
const MAX_ENTRIES = 20_000;

/** Finds the project's functions by the end of their names, since Xdebug matches only whole ones. */
export class Declarations {
  #texts: [file: string, lowerCaseText: string][] | undefined;

  constructor(private readonly roots: string[]) {}

  find(name: string, only?: string): Declaration[] {
    const ending = (text: string): string => `\\${text}`.replace('::', '\\').toLowerCase();
    const word = shortName(ending(name));
    const declares = (text: string): boolean => text.includes(`${word}(`) || text.includes(`${word} (`);
    return (only === undefined ? this.#filesWhere(declares) : [only]).flatMap((file) =>
      outlineOf(file).functions.flatMap(({ name: own, owner, first, last, firstStatement }) => {
        if (!ending(owner ? `${owner}::${own}` : own).endsWith(ending(name))) return [];
        const names = owner ? this.#withDescendants(owner).map((each) => `${each}::${own}`) : [own];
        if (!firstStatement) return [{ file, first, last, names }];
        // Xdebug takes each resumption of a generator for a call. Only the real one starts at the first statement.
        const { line, kind } = firstStatement;
        const caveat = /^(for|while|do)$/.test(kind) ? RESUMPTIONS : undefined;
        return [{ file, first, last: line, names, caveat }];
      }),
    );
  }

  /** Parents are matched without their namespaces. A class too many does no harm: each call's place is checked. */
  #withDescendants(owner: string): string[] {
    const found = new Set([owner]);
    for (const parent of found) {
      const word = shortName(parent).toLowerCase();
      const inherits = new RegExp(`\\b(extends|use)\\s[^;{]*\\b${word}\\b`);
      for (const file of this.#filesWhere((text) => inherits.test(text))) {
        for (const { name, parents } of outlineOf(file).classes) {
          if (parents.some((each) => each.toLowerCase() === word)) found.add(name);
        }
      }
    }
    return [...found];
  }

  /** Parsing every file of a large project would take seconds, so the text is searched first. */
  #filesWhere(matches: (lowerCaseText: string) => boolean): string[] {
    this.#texts ??= this.#files().flatMap((file) =>
      orNone((): [string, string][] => [[file, readFileSync(file, 'utf8').toLowerCase()]]),
    );
    return this.#texts.filter(([, text]) => matches(text)).map(([file]) => file);
  }

  #files(): string[] {
    const folders = new Set(this.roots);
    const files: string[] = [];
    let seen = 0;
    for (const folder of folders) {
      if (seen > MAX_ENTRIES) break;
      for (const entry of orNone(() => readdirSync(folder, { withFileTypes: true }))) {
        seen++;
        if (entry.isDirectory() && !SKIPPED.test(entry.name)) folders.add(path.join(folder, entry.name));
        else if (entry.isFile() && entry.name.endsWith('.php')) files.push(path.join(folder, entry.name));
      }
    }
    return files;
  }
}

function orNone<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}
