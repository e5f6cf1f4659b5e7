// The one place where a caller's expression becomes code for a position: for evaluate, conditions, records and logs.
import { parse, type AnyNode, type Options, type Program } from 'acorn';
import { ancestor } from 'acorn-walk';
import { analyze } from 'eslint-scope';
import { messageOf } from '../../../../protocol/errors.js';
import type { Meaning, Uncaptured } from './script-names.js';

/** What an expression is resolved against. */
export interface Surroundings {
  /** The agent's name in the program. */
  agent: string;
  meaningOf(name: string): Meaning | undefined;
  /** Says where a variable that V8 has dropped can still be read. */
  whereIs(uncaptured: Uncaptured): string;
  /** Whether code here may use `#name`, as only a live frame inside its class may. Otherwise the agent reads it. */
  seesPrivate(name: string): boolean;
}

/** A variable that must be fetched from the frame of the module's top level before the code runs. */
export interface Borrowed extends Uncaptured {
  variable: string;
}

export interface Resolved {
  /** A function of no arguments that gives the expression's value. It always compiles. */
  thunk: string;
  borrows: Borrowed[];
  /** Why the text is neither an expression nor statements. The thunk throws the same. */
  syntaxError?: string;
}

const OPTIONS: Options = {
  ecmaVersion: 'latest',
  ranges: true,
  preserveParens: true,
  checkPrivateFields: false,
  allowSuperOutsideMethod: true,
  allowAwaitOutsideFunction: true,
};
const AWAIT =
  'await cannot finish while the program is paused. Evaluate the promise itself, or step over the await.';

interface Edit {
  start: number;
  end: number;
  text: string;
}

export function resolve(expression: string, around: Surroundings): Resolved {
  // As in a console, braces are an object where they can be one.
  const wrapped = `(${expression}\n)`;
  const source = isOneExpression(wrapped, OPTIONS) ? wrapped : expression;
  let program: Program;
  try {
    program = parse(source, OPTIONS);
  } catch (error) {
    return refused(messageOf(error).replace(/ \(\d+:\d+\)$/, ''));
  }

  const edits: Edit[] = [];
  const borrows: Borrowed[] = [];
  const shorthands = new Set<number>();
  const awaits: AnyNode[] = [];
  ancestor(program, {
    Property(node) {
      if (node.shorthand) shorthands.add(node.start);
    },
    AwaitExpression(node, _state, ancestors) {
      if (!ancestors.some(({ type }) => type.includes('Function'))) awaits.push(node);
    },
    MemberExpression({ start, object, property, end }) {
      if (property.type !== 'PrivateIdentifier' || around.seesPrivate(property.name)) return;
      edits.push({ start, end: start, text: `${around.agent}.privateField(` });
      edits.push({ start: object.end, end, text: `, '#${property.name}')` });
    },
  });
  if (awaits.length > 0) return refused(AWAIT);

  const scopes = analyze(program as Parameters<typeof analyze>[0], {
    ecmaVersion: 2022,
    sourceType: 'module',
    ignoreEval: true,
  });
  for (const reference of scopes.globalScope?.through ?? []) {
    const { name, start, end } = reference.identifier as AnyNode & { name: string };
    const meaning = around.meaningOf(name);
    if (!meaning || edits.some((edit) => edit.start === start && edit.end === end)) continue;
    const text = codeFor(name, meaning, around, reference.isWrite());
    if (text !== name) edits.push({ start, end, text: shorthands.has(start) ? `${name}: ${text}` : text });
    const { uncaptured, variable } = meaning;
    if (uncaptured?.topLevel && !uncaptured.literal) borrows.push({ ...uncaptured, variable });
  }
  return { thunk: thunkOf(edited(source, edits)), borrows };
}

function codeFor(name: string, meaning: Meaning, around: Surroundings, assigned: boolean): string {
  const { variable, property, unset, uncaptured } = meaning;
  const member = property === undefined ? '' : `.${property}`;
  if (unset)
    return `${around.agent}.unreadable.unset(${JSON.stringify(`${name} is not yet set at this line`)}).value`;
  if (!uncaptured || (assigned && !member)) return variable + member;
  if (uncaptured.literal) return `(${uncaptured.literal})${member}`;
  const why = `${name} is not visible here: no inner function uses it, so V8 ${around.whereIs(uncaptured)}`;
  const key = uncaptured.topLevel ? variable : '';
  return `(${around.agent}.unreadable.outer(() => ${variable}, '${key}', ${JSON.stringify(why)}))${member}`;
}

function edited(source: string, edits: Edit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start || b.end - a.end)
    .reduce((text, edit) => text.slice(0, edit.start) + edit.text + text.slice(edit.end), source);
}

/**
 * V8 drops a whole breakpoint condition that does not compile, and says nothing. So only what Node 20 surely takes,
 * in strict code too, stands in it directly. Statements need `eval` in any case, for their value.
 */
function thunkOf(code: string): string {
  const safe: Options = { ecmaVersion: 2023, sourceType: 'module', preserveParens: true };
  return isOneExpression(code, safe) && !/\b(import|arguments)\b/.test(code)
    ? `() => ${code}`
    : `() => eval(${JSON.stringify(code)})`;
}

function isOneExpression(source: string, options: Options): boolean {
  try {
    const [first, ...rest] = parse(source, options).body;
    if (first?.type !== 'ExpressionStatement' || rest.length > 0) return false;
    return first.expression.type === 'ParenthesizedExpression' && first.expression.end === source.length;
  } catch {
    return false;
  }
}

function refused(syntaxError: string): Resolved {
  return {
    thunk: `() => { throw new SyntaxError(${JSON.stringify(syntaxError)}); }`,
    borrows: [],
    syntaxError,
  };
}
