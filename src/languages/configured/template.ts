// The `${name}` variables and `*` patterns of the adapters file.

export type Template = Record<string, unknown>;
export type Variables = Record<string, unknown>;

const VARIABLE = /\$\{([^}]*)\}/g;
const ALONE = /^\$\{([^}]*)\}$/;

export function variablesIn(template: unknown): string[] {
  if (typeof template === 'string') return [...template.matchAll(VARIABLE)].map(([, name = '']) => name);
  return typeof template === 'object' && template !== null
    ? Object.values(template).flatMap(variablesIn)
    : [];
}

function asText(value: unknown): string {
  if (Array.isArray(value)) return value.join(' ');
  if (value === undefined) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A variable that stands alone keeps its type, and a list inside a list is spread. One with no value is left out. */
export function expand(template: unknown, variables: Variables): unknown {
  if (typeof template === 'string') {
    const alone = ALONE.exec(template)?.[1];
    return alone === undefined
      ? template.replace(VARIABLE, (_, name: string) => asText(variables[name]))
      : variables[alone];
  }
  if (Array.isArray(template)) {
    return template.flatMap((item: unknown) => {
      const value = expand(item, variables);
      if (value === undefined) return [];
      return typeof item === 'string' ? value : [value];
    });
  }
  if (typeof template !== 'object' || template === null) return template;
  return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, expand(item, variables)]));
}

/** `*` stands for any characters, slashes too. */
export function matcher(patterns: readonly string[]): (text: string) => boolean {
  const literal = (part: string): string => part.replace(/[\\^$.+?()[\]{}|]/g, '\\$&');
  const expressions = patterns.map(
    (pattern) => new RegExp(`^${pattern.split(/\*+/).map(literal).join('.*')}$`, 's'),
  );
  return (text) => expressions.some((expression) => expression.test(text));
}
