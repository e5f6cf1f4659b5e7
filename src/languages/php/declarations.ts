import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';

export interface Declaration {
  /** As Xdebug wants it: `App\total` or `App\Cart::total`. */
  name: string;
  file: string;
  line: number;
}

const SKIPPED = /^(\.|vendor$|node_modules$)/;
const MAX_ENTRIES = 20_000;
const DECLARATION =
  /^([ \t]*)(?:<\?php\s+)?(?:(?:abstract|final|readonly|public|protected|private|static)\s+)*(namespace|class|trait|enum|function)\s+&?([\w\\]+)/i;

/** Finds the project's functions by the end of their names, since Xdebug matches only whole ones. */
export class Declarations {
  #all: Declaration[] | undefined;

  constructor(private readonly roots: string[]) {}

  find(name: string, file?: string): Declaration[] {
    const ending = (text: string): string => `\\${text}`.replace('::', '\\').toLowerCase();
    const known = file === undefined ? (this.#all ??= this.#files().flatMap(declaredIn)) : declaredIn(file);
    return known.filter((declaration) => ending(declaration.name).endsWith(ending(name)));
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

/** A function counts as a method when it is indented further than the class before it. */
function declaredIn(file: string): Declaration[] {
  const found: Declaration[] = [];
  let space = '';
  let owner: { name: string; indent: number } | undefined;
  for (const [index, text] of orNone(() => readFileSync(file, 'utf8').split('\n')).entries()) {
    const [, indent = '', kind, name = ''] = DECLARATION.exec(text) ?? [];
    if (kind === 'namespace') space = `${name}\\`;
    else if (kind === 'function') {
      const prefix = owner && indent.length > owner.indent ? `${owner.name}::` : '';
      found.push({ name: space + prefix + name, file, line: index + 1 });
    } else if (kind) owner = { name, indent: indent.length };
  }
  return found;
}

function orNone<Item>(read: () => Item[]): Item[] {
  try {
    return read();
  } catch {
    return [];
  }
}
