// Finds the commands in a line. What the line means is left to the shell.
import { forEachChild, parse, type Command, type ParsedScript, type SyntaxNode, type Word } from 'unbash';
import { isShell } from '../../languages/shared/wrapper-names.js';
import { platform } from '../../platform/index.js';
import { badInput } from '../../protocol/errors.js';
import { shellJoin } from '../../support/text.js';
import { skipPrefixes, type Prefix } from './prefixes.js';

/** A program's name with its arguments, anywhere in a line: in a loop, a pipeline or `bash -c`. */
export interface SimpleCommand {
  text: string;
  /** From the program's name on. A word that only the shell can expand is undefined. */
  words: (string | undefined)[];
  /** `nice`, `env` and the like, in front of the name. */
  prefixes: Prefix[];
  /** Where the name starts, in its script. */
  at: number;
  /** The same for all commands of one pipeline. */
  pipeline: SyntaxNode;
  /** No command starts after its pipeline. */
  last: boolean;
  background: boolean;
  /** It is inside `$(…)` or `<(…)`. */
  substituted: boolean;
  /** Its stdin comes from `<` or `|`. */
  fed: boolean;
  /** The rest of its pipeline, which gets its output. */
  consumer?: string;
  /** For each `if`, `case` and `||` around it, the number of the branch that it is in. */
  branches: Map<SyntaxNode, number>;
}

export interface Script {
  text: string;
  /** In the order of the text, with those of `nested`. */
  commands: SimpleCommand[];
  /** The scripts of `bash -c`, each with its place in `text`. */
  nested: { pos: number; end: number; script: Script }[];
  /** The names of the functions that it defines. */
  functions: string[];
  tree: ParsedScript;
}

type Context = Pick<
  SimpleCommand,
  'last' | 'background' | 'substituted' | 'fed' | 'consumer' | 'branches'
> & { pipeline?: SyntaxNode };

const TOP: Context = { last: true, background: false, substituted: false, fed: false, branches: new Map() };
/** On Windows a backslash is part of a path, so it is hidden from the parser. */
const BACKSLASH = '\uE000';

export function parseLine(line: string): Script {
  const script = parseScript(line.replace(/\r(\n|$)/g, '$1'));
  const [error] = script.tree.errors ?? [];
  if (error) {
    const place = script.text.slice(error.pos, error.pos + 60).trim() || 'its end';
    throw badInput(`The command is not valid in a shell: ${error.message}, at ${place}. Correct it.`);
  }
  if (script.tree.commands.length === 0)
    throw badInput('The command is empty. Give it as typed in a shell, such as "python app.py".');
  return script;
}

/** Reads as much as it can of a script that has errors. */
export function parseScript(text: string, outer = TOP): Script {
  const tree = parse(platform.hasPosixShell ? text : hideBackslashes(text));
  const script: Script = { text, commands: [], nested: [], functions: [], tree };
  visit(tree, outer, script);
  return script;
}

/** But for those that escape a quote: `\"` does so on Windows too, and `'\''` is how `shellJoin` writes one. */
function hideBackslashes(text: string): string {
  return text.replace(/'\\''|\\"|\\/g, (found) => (found === '\\' ? BACKSLASH : found));
}

function visit(node: SyntaxNode, context: Context, script: Script): void {
  // The positions inside escaped backticks are not those of the line.
  if (node.type === 'Script' && node.source !== undefined) return;
  if (node.type === 'Function') script.functions.push(node.name.value);
  if (node.type === 'Command') addCommand(node, context, script);
  forEachChild(node, (child) => {
    const branch = branchOf(child, node);
    const branches = branch < 0 ? context.branches : new Map([...context.branches, [node, branch]]);
    visit(child, { ...contextOf(child, node, context, script.text), branches }, script);
  });
}

/** Negative where the parent makes no choice, or for the condition by which it chooses. */
function branchOf(child: SyntaxNode, parent: SyntaxNode): number {
  const indexIn = (nodes: readonly (SyntaxNode | undefined)[]): number => nodes.indexOf(child);
  if (parent.type === 'If') return indexIn([parent.then, ...parent.elif, parent.else]);
  if (parent.type === 'Case') return indexIn(parent.items);
  if (parent.type !== 'AndOr') return -1;
  return parent.operators.slice(0, indexIn(parent.commands)).filter((each) => each === '||').length;
}

function contextOf(child: SyntaxNode, parent: SyntaxNode, context: Context, text: string): Context {
  switch (parent.type) {
    case 'Script':
    case 'AndOr':
      return { ...context, last: context.last && child === parent.commands.at(-1) };
    case 'Statement':
      return { ...context, background: context.background || parent.background === true };
    case 'Pipeline': {
      const negated = parent.prefixes.some(({ type }) => type === 'Negation');
      const fed = context.fed || child !== parent.commands[0];
      const next = parent.commands[parent.commands.findIndex((each) => each === child) + 1];
      const consumer = next ? text.slice(next.pos, parent.end) : context.consumer;
      return { ...context, pipeline: parent, fed, consumer, last: context.last && !negated };
    }
    default:
      return { ...context, last: false, substituted: context.substituted || parent.type === 'Word' };
  }
}

function addCommand(node: Command, context: Context, script: Script): void {
  if (!node.name) return;
  const all = [node.name, ...node.args];
  const values = all.map((word) => (word.type === 'Word' ? literal(word) : undefined));
  const { prefixes, index } = skipPrefixes(all);
  const words = values.slice(index);
  const fed = context.fed || node.redirects.some((each) => each.operator.startsWith('<') && !each.descriptor);
  const here = { ...context, fed, last: context.last && !prefixes.some(({ name }) => name === 'xargs') };

  const [shell = '', flags = '', inner] = words;
  const innerWord = all[index + 2];
  const runsScript = platform.hasPosixShell && isShell(shell) && /^-[a-z]*c$/.test(flags);
  if (runsScript && inner !== undefined && innerWord && prefixes.every(({ isKept }) => isKept)) {
    const nested = parseScript(inner, here);
    script.nested.push({ pos: innerWord.pos, end: innerWord.end, script: nested });
    script.commands.push(...nested.commands);
    script.functions.push(...nested.functions);
    return;
  }
  const text = script.text.slice(node.pos, node.end);
  const at = all[index]?.pos ?? node.pos;
  script.commands.push({ ...here, pipeline: context.pipeline ?? node, text, words, prefixes, at });
}

/** The word without its quotes, or undefined when only a shell can say: it holds a variable, a glob or the like. */
export function literal(word: Word): string | undefined {
  const isPlain = (part: SyntaxNode): boolean =>
    part.type === 'DoubleQuoted'
      ? part.parts.every(isPlain)
      : ['Literal', 'SingleQuoted'].includes(part.type);
  if (/^(~|[^'"]*[=:]~)/.test(word.text) || !(word.parts ?? []).every(isPlain)) return undefined;
  if (!platform.hasPosixShell && /^[^']*%\w+%/.test(word.text)) return undefined;
  return word.value.replaceAll(BACKSLASH, '\\');
}

export interface Edit {
  pos: number;
  end: number;
  text: string;
}

/** The script's text, with the edits that are wanted for each command. */
export function rewrite(script: Script, editsOf: (command: SimpleCommand) => Edit[]): string {
  const inner = script.nested.flatMap((nested) => nested.script.commands);
  const edits = script.commands.filter((command) => !inner.includes(command)).flatMap(editsOf);
  for (const { pos, end, script: nested } of script.nested) {
    const text = rewrite(nested, editsOf);
    if (text !== nested.text) edits.push({ pos, end, text: shellJoin([text]) });
  }
  return edits
    .sort((one, other) => other.pos - one.pos)
    .reduce((text, edit) => text.slice(0, edit.pos) + edit.text + text.slice(edit.end), script.text);
}
