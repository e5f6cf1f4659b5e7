import type { PathMapping } from '../../protocol/messages.js';

/** Translates between this machine's paths and those of an attached program. The longest prefix wins. */
export class PathMap {
  constructor(private readonly mappings: readonly PathMapping[] = []) {}

  toRemote(file: string): string {
    return this.#translate(file, 'local', 'remote');
  }

  toLocal(file: string): string {
    return this.#translate(file, 'remote', 'local');
  }

  #translate(file: string, from: keyof PathMapping, to: keyof PathMapping): string {
    const trim = (folder: string): string => folder.replace(/[\\/]+$/, '');
    const match = this.mappings
      .map((mapping) => ({ prefix: trim(mapping[from]), target: trim(mapping[to]) }))
      .filter(({ prefix }) => file.startsWith(prefix) && /^([\\/]|$)/.test(file.slice(prefix.length)))
      .sort((a, b) => b.prefix.length - a.prefix.length)[0];
    if (!match) return file;
    return (
      match.target +
      file.slice(match.prefix.length).replace(/[\\/]/g, match.target.includes('\\') ? '\\' : '/')
    );
  }
}
