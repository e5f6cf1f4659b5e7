// The SDK builds every schema of a protocol revision at its first request, and a start needs few of them.
import { parse, type AssignmentProperty, type Node, type Program, type Property } from 'acorn';
import { simple } from 'acorn-walk';
import type { Plugin } from 'rolldown';

/** The SDK's file that holds its schemas and its tests of messages. */
export const SDK_PROTOCOL = /@modelcontextprotocol.server.dist.src-[\w-]+\.mjs$/;

/** The function that builds them, and the one that lists them by method. */
const BUILDER = 'build$1';
const REGISTRY = 'registryMaps';

type Insertion = [at: number, text: string];

function bodyOf({ body }: Program, name: string) {
  const found = body.filter((each) => each.type === 'FunctionDeclaration').find(({ id }) => id.name === name);
  if (!found) throw new Error(`The MCP SDK no longer has ${name}(). Adapt or drop scripts/lazy-schemas.ts.`);
  return found.body;
}

/** Turns `name: value` into a getter that works the value out once. */
function asGetter({ key, value, shorthand }: Property | AssignmentProperty, code: string): Insertion[] {
  const name = code.slice(key.start, key.end);
  const getter = `get ${name}() { return settle(this, { ${shorthand ? `${name}: ` : ''}`;
  return [
    [key.start, getter],
    [value.end, '}); }'],
  ];
}

function postpone(code: string): string {
  const program = parse(code, { ecmaVersion: 'latest', sourceType: 'module' });
  const builder = bodyOf(program, BUILDER);
  const constants = builder.body.flatMap((each) =>
    each.type === 'VariableDeclaration' ? each.declarations : [],
  );
  const names = new Set(constants.map(({ id }) => code.slice(id.start, id.end)));
  const insertions: Insertion[] = [];

  simple(builder, { Identifier: ({ name, end }) => void (names.has(name) && insertions.push([end, '()'])) });
  for (const { start, end } of constants.map(({ init }) => init as Node))
    insertions.push([start, 'once(() => ('], [end, '))']);
  const result = builder.body.find((each) => each.type === 'ReturnStatement')?.argument;
  for (const each of result?.type === 'ObjectExpression' ? result.properties : [])
    if (each.type === 'Property') insertions.push(...asGetter(each, code));
  simple(bodyOf(program, REGISTRY), {
    Property: (each) =>
      void (each.value.type === 'MemberExpression' && insertions.push(...asGetter(each, code))),
  });

  return `${insertions
    .sort(([a], [b]) => a - b)
    .reduceRight((text, [at, words]) => text.slice(0, at) + words + text.slice(at), code)}
    function once(make) { let made; return () => (made ??= make()); }
    function settle(owner, field) {
      const [[name, value]] = Object.entries(field);
      return Object.defineProperty(owner, name, { value })[name];
    }`;
}

export const lazySchemas: Plugin = {
  name: 'lazy-schemas',
  transform: { filter: { id: SDK_PROTOCOL }, handler: postpone },
};
