// What each name of the source means at a position in the code that runs.
import type { AnyNode, Class, Program } from 'acorn';
import { analyze, type Reference, type Scope, type Variable } from 'eslint-scope';
import type { Origin } from '../source-map.js';
import { contains, parseScript, type Range } from '../syntax.js';
import { importsOf, type Imports } from './imports.js';

/** Where compiled code keeps a name: in a variable, or in a property of one. */
export interface Storage {
  variable: string;
  property?: string;
}

/** A variable of an outer function that no inner function uses. V8 keeps it in that function's frame alone. */
export interface Uncaptured {
  /** The function that has it. */
  owner: Range;
  /** It belongs to the module's top level, which runs once, so any frame of that has the right value. */
  topLevel: boolean;
  /** Its source text, if it is a constant with a literal value. */
  literal?: string;
}

export interface Meaning extends Storage {
  /** It belongs to the function at this position. */
  own: boolean;
  /** Its declaration has not run yet. V8 would show `undefined`, or the value of a loop's last turn. */
  unset: boolean;
  uncaptured?: Uncaptured;
}

export interface SourceReader {
  /** Whether the code was compiled from another source. */
  mapped: boolean;
  originAt(offset: number): Origin | undefined;
  textOf(file: string): string;
}

interface Declared {
  variable: Pick<Variable, 'name' | 'identifiers' | 'references' | 'defs'>;
  property?: string;
}

/** The names under which compilers keep an imported module: Vite's, tsc's, esbuild's and Babel's. */
const MODULE_VARIABLE = /^(__vi(te_ssr)?_import_\d+__|\w+_\d+|import_\w+|_\w+)$/;
const PROPERTY = /^(?:\.([\p{ID_Continue}$]+)|\[["'](default)["']\])/u;
/** The parameters by which the function that Vitest or Jest puts around a module is known. */
const WRAPPER_PARAMETERS = ['__vite_ssr_import__', '__filename'];

function rangeOf(node: object): Range {
  const { start, end } = node as Range;
  return { start, end };
}

export class ScriptNames {
  readonly #root: Scope;
  /** The outermost scope that the script declares variables in. */
  readonly #top: Scope;
  readonly #exported: Set<string>;
  readonly #tables = new Map<Scope, Map<string | undefined, Map<string, Declared>>>();
  readonly #imports = new Map<string, Imports>();

  private constructor(
    program: Program,
    private readonly source: string,
    private readonly reader: SourceReader,
  ) {
    const options = { ecmaVersion: 2022, sourceType: 'module', ignoreEval: true } as const;
    const manager = analyze(program as Parameters<typeof analyze>[0], options);
    this.#root = manager.globalScope as Scope;
    this.#top = this.#root.childScopes[0] ?? this.#root;
    this.#exported = new Set(
      program.body.flatMap((node) => {
        if (node.type !== 'ExportNamedDeclaration') return [];
        const declared = manager.getDeclaredVariables((node.declaration ?? node) as never);
        const listed = node.specifiers.flatMap(({ local }) =>
          local.type === 'Identifier' ? local.name : [],
        );
        return [...declared.map(({ name }) => name), ...listed];
      }),
    );
  }

  static of(source: string, reader: SourceReader): ScriptNames | undefined {
    const program = parseScript(source);
    return program && new ScriptNames(program, source, reader);
  }

  /** Nothing for a global, or a name that the script does not have. */
  meaningOf(name: string, offset: number): Meaning | undefined {
    const here = this.#scopeAt(offset);
    const file = this.reader.originAt(offset)?.file;
    for (let scope: Scope | null = here; scope; scope = scope.upper) {
      const found = this.#tableOf(scope, file).get(name);
      // A class has a second, inner variable for its name, which V8 drops unless the class uses it.
      if (!found || (scope.block.type === 'ClassDeclaration' && found.variable.references.length === 0))
        continue;
      const own = scope.variableScope === here.variableScope;
      return {
        variable: found.variable.name,
        property: found.property,
        own,
        unset: own && isUnset(found, offset),
        uncaptured: own ? undefined : this.#uncaptured(found, scope),
      };
    }
    return undefined;
  }

  /** The source's names for the variables of the function at this position, innermost first. */
  ownNames(offset: number): string[] {
    const here = this.#scopeAt(offset);
    const file = this.reader.originAt(offset)?.file;
    const names: string[] = [];
    for (let at: Scope | null = here; at?.variableScope === here.variableScope; at = at.upper) {
      names.push(...this.#tableOf(at, file).keys());
    }
    return names;
  }

  /** Whether a class around this position declares `#name`. */
  declaresPrivate(name: string, offset: number): boolean {
    for (let scope: Scope | null = this.#scopeAt(offset); scope; scope = scope.upper) {
      const members = scope.type === 'class' ? (scope.block as unknown as Class).body.body : [];
      if (
        members.some(
          (member) => 'key' in member && member.key.type === 'PrivateIdentifier' && member.key.name === name,
        )
      )
        return true;
    }
    return false;
  }

  /** Whether this position is in the function's own code, as opposed to a function inside it. */
  isDirectlyIn(owner: Range, offset: number): boolean {
    const { start, end } = rangeOf(this.#scopeAt(offset).variableScope.block);
    return start === owner.start && end === owner.end;
  }

  isAtTopLevel(offset: number): boolean {
    return this.#isTopLevel(this.#scopeAt(offset).variableScope);
  }

  /** The script itself, or the function that a tool has put around the module: tsx calls its own on the spot. */
  #isTopLevel(scope: Scope): boolean {
    if (scope.upper !== this.#top) return scope === this.#top;
    const calledAtOnce = this.reader.mapped && this.source.startsWith(')()', rangeOf(scope.block).end);
    const written = this.reader.originAt(rangeOf(scope.block).start)?.exact;
    return (calledAtOnce && !written) || WRAPPER_PARAMETERS.some((name) => scope.set.has(name));
  }

  #scopeAt(offset: number): Scope {
    let scope = this.#top;
    for (
      let inner: Scope | undefined = scope;
      inner;
      inner = inner.childScopes.find(({ block }) => encloses(block, offset))
    )
      scope = inner;
    return scope;
  }

  /** A scope's variables by the names that one source file has for them, and by their own. */
  #tableOf(scope: Scope, file: string | undefined): Map<string, Declared> {
    const byFile = this.#tables.get(scope) ?? new Map<string | undefined, Map<string, Declared>>();
    this.#tables.set(scope, byFile);
    const known = byFile.get(file);
    if (known) return known;

    const variables: Declared['variable'][] = [...scope.variables];
    if (scope === this.#top && !scope.set.has('exports')) {
      // Node hands this to a CommonJS module, and tsc keeps the exported variables in it.
      const references = this.#root.through.filter(({ identifier }) => identifier.name === 'exports');
      if (references.length > 0) variables.push({ name: 'exports', identifiers: [], references, defs: [] });
    }
    const table = new Map<string, Declared>(variables.map((variable) => [variable.name, { variable }]));
    for (const variable of this.reader.mapped ? variables : []) {
      for (const identifier of [
        ...variable.identifiers,
        ...variable.references.map((each) => each.identifier),
      ]) {
        const origin = this.reader.originAt(rangeOf(identifier).start);
        if (!origin || origin.file !== file) continue;
        const declares = (variable.identifiers as object[]).includes(identifier);
        const alias = this.#aliasAt(identifier, origin) ?? (declares ? renamed(variable, origin) : undefined);
        if (alias) table.set(alias.name, { variable, property: alias.property });
      }
    }
    byFile.set(file, table);
    return table;
  }

  /** The imported or exported name that a use of a variable stands for. */
  #aliasAt(identifier: Reference['identifier'], { file, word = '', exact }: Origin): Alias | undefined {
    if (!this.reader.mapped) return undefined;
    const { end } = rangeOf(identifier);
    const [, dotted, quoted] = PROPERTY.exec(this.source.slice(end, end + 200)) ?? [];
    const property = dotted ?? quoted;
    if (identifier.name === 'exports') return property === word ? { name: word, property } : undefined;

    const imports = this.#imports.get(file) ?? importsOf(this.reader.textOf(file));
    this.#imports.set(file, imports);
    const imported = imports.get(word);
    if (imported === undefined) return undefined;
    const holdsModule = MODULE_VARIABLE.test(identifier.name);
    if (holdsModule && imported === property) return { name: word, property };
    // A namespace, or a name that a bundler has joined to the variable that it imports.
    return (holdsModule ? imported === '*' : exact) ? { name: word } : undefined;
  }

  #uncaptured({ variable }: Declared, scope: Scope): Uncaptured | undefined {
    const { variableScope } = scope;
    const [definition] = variable.defs;
    if (variable.name === 'arguments' || definition?.type === 'ImportBinding') return undefined;
    if (scope === this.#top && this.#exported.has(variable.name)) return undefined;
    if (variable.references.some(({ from }) => from.variableScope !== variableScope)) return undefined;

    // Vitest puts the module in a block of its own.
    const { start } = rangeOf(scope.block);
    const outermost =
      scope === variableScope || (scope.upper === variableScope && this.source.startsWith('=>{{', start - 3));
    const declarator = definition?.node as AnyNode | undefined;
    const constant = (definition?.parent as { kind?: string } | null | undefined)?.kind === 'const';
    const value =
      constant && declarator?.type === 'VariableDeclarator' && declarator.id.type === 'Identifier'
        ? declarator.init
        : undefined;
    return {
      owner: rangeOf(variableScope.block),
      topLevel: outermost && this.#isTopLevel(variableScope),
      literal: value?.type === 'Literal' && !value.regex ? value.raw : undefined,
    };
  }
}

interface Alias {
  name: string;
  property?: string;
}

/** A variable that a compiler or a minifier has given another name. */
function renamed({ name }: Declared['variable'], { word, exact }: Origin): Alias | undefined {
  const madeUp = /^(__|import_)|^(import|export|const|let|var|function|class|async|default|this|await)$/;
  return exact && word && word !== name && !madeUp.test(word) && !madeUp.test(name)
    ? { name: word }
    : undefined;
}

function encloses(block: object, offset: number): boolean {
  const node = block as AnyNode;
  // At a function's very start, the code around it is making it. A bare arrow's return is just past its end.
  if (node.type === 'ArrowFunctionExpression' && node.expression)
    return node.start < offset && offset <= node.end;
  return contains(node, offset) && (offset > node.start || !node.type.includes('Function'));
}

function isUnset({ variable: { defs } }: Declared, offset: number): boolean {
  const [definition] = defs;
  if (!definition) return false;
  const node = definition.node as AnyNode;
  if (definition.type === 'ClassName') return offset <= node.start;
  const lexical = definition.type === 'Variable' && definition.parent.kind !== 'var';
  return lexical && offset < node.end;
}
