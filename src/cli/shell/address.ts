// Where a project's background server listens, and how exactly one comes to listen there.
//
// A socket is named PROJECT.N, and the highest N is the current one. A dead server's socket is never reused: its
// successor takes N + 1 with `link`, which only one process can do. Names are relative to the working folder,
// since a socket's path is limited to about 100 bytes.
import { createHash } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { badInput, messageOf } from '../../protocol/errors.js';
import { ancestors, realPath } from '../../support/paths.js';

const MANIFESTS = [
  'package.json',
  'pyproject.toml',
  'setup.py',
  'go.mod',
  'Cargo.toml',
  'pom.xml',
  'settings.gradle',
  'Gemfile',
  'composer.json',
];

/** The repository around this folder, else the nearest package, else the folder itself. */
export function projectOf(cwd: string): string {
  const folders = ancestors(realPath(cwd));
  const holding = (names: string[]): string | undefined =>
    folders.find((folder) => names.some((name) => existsSync(path.join(folder, name))));
  return holding(['.git']) ?? holding(MANIFESTS) ?? realPath(cwd);
}

/** Changes into the folder of sockets, which only this user can open. */
export function enterSocketFolder(stateDir: string): void {
  const folder = path.join(stateDir, 'shell');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    chmodSync(folder, 0o700);
    process.chdir(folder);
  } catch (error) {
    throw badInput(
      `The background server's socket cannot be made in ${folder} (${messageOf(error)}). Set BREAKWATER_HOME to a folder that you can write.`,
    );
  }
}

export class Address {
  readonly #prefix: string;

  constructor(project: string) {
    this.#prefix = `${createHash('sha256').update(project).digest('hex').slice(0, 16)}.`;
  }

  /** 0 if there is none. */
  get current(): number {
    return Math.max(0, ...this.#numbers);
  }

  socket(number: number): string {
    return `./${this.#prefix}${number}`;
  }

  /** Gives a socket that already listens this number. False if another server was first. */
  claim(listening: string, number: number): boolean {
    try {
      linkSync(listening, this.socket(number));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
      throw error;
    } finally {
      rmSync(listening);
    }
    const { current } = this;
    for (const older of this.#numbers.filter((each) => each < current)) this.release(older);
    return current === number;
  }

  release(number: number): void {
    rmSync(this.socket(number), { force: true });
  }

  /** For the next command, which would otherwise not know why the server has gone. */
  leaveNote(text: string): void {
    writeFileSync(this.#noteFile, text);
  }

  takeNote(): string | undefined {
    try {
      const text = readFileSync(this.#noteFile, 'utf8');
      rmSync(this.#noteFile);
      return text;
    } catch {
      // There is none, or another command has just taken it.
      return undefined;
    }
  }

  get #noteFile(): string {
    return `./note-${this.#prefix}txt`;
  }

  get #numbers(): number[] {
    return readdirSync('.')
      .filter((name) => name.startsWith(this.#prefix))
      .map((name) => Number(name.slice(this.#prefix.length)));
  }
}
