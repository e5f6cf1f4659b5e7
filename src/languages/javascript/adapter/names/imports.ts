/** What a source file imports: for each local name, the exported one, `default` or `*`. */
export type Imports = ReadonlyMap<string, string>;

const CLAUSE = /\bimport\b(?!\s+type\s+[^,\s])([^'"();]*?)\bfrom\s*['"]/g;
const COMMENT = /\/\/.*|\/\*[^]*?\*\//g;

/** By pattern, since the source may be TypeScript, JSX or a component file, which acorn cannot parse. */
export function importsOf(source: string): Imports {
  const imports = new Map<string, string>();
  for (const [, clause = ''] of source.replace(COMMENT, '').matchAll(CLAUSE)) {
    const [outside = '', braced = ''] = clause.split(/[{}]/);
    for (const [list, isNamed] of [
      [outside, false],
      [braced, true],
    ] as const) {
      for (const item of list.split(',')) {
        const [first, alias] = item.trim().split(/\s*\bas\s+/);
        if (first && alias) imports.set(alias, first);
        else if (first) imports.set(first, isNamed ? first : 'default');
      }
    }
  }
  return imports;
}
