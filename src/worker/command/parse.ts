import { badInput, type BreakwaterError } from '../../protocol/errors.js';
import { say, toolCall } from '../../protocol/message.js';
import { literal, tokenise, type Token } from './tokens.js';

/** `target` is a word that is not yet expanded. */
export interface Redirect {
  operator: string;
  target: string;
}

/** One command of a pipeline. */
export interface Stage {
  text: string;
  words: string[];
  redirects: Redirect[];
}

export interface ParsedLine {
  /** The commands that run first, each with the operator that follows it. */
  before: { text: string; words: string[]; operator: string }[];
  /** The last pipeline, which holds the program. */
  stages: Stage[];
}

const SEPARATORS = new Set(['&&', '||', ';', '&', '\n']);
const KEYWORDS = new Set(['if', 'for', 'while', 'until', 'case', '{', '!']);
/** Commands that people put around the one that matters. */
const UTILITIES = new Set(
  'echo printf true false : exit cat tail head grep ls rm wc sort tee sed awk cd pwd sleep yes seq jq diff'.split(
    ' ',
  ),
);

export function isUtility(word: string | undefined): boolean {
  return UTILITIES.has(word ?? '');
}

export function refusal(cause: string, corrected: string): BreakwaterError {
  return badInput(say`${cause}. Use ${toolCall('launch', { command: corrected.trim() })}.`);
}

/** Finds the structure of a command line, and refuses what a debug session cannot honour. */
export function parseLine(line: string): ParsedLine {
  const tokens = tokenise(line);
  refuseCompounds(line, tokens);
  const items = split(tokens, SEPARATORS).filter((item) => item.tokens.length > 0);
  const last = items.pop();
  if (!last) throw badInput('The command is empty. Give it as typed in a shell, such as "python app.py".');
  const upTo = (item: Part): string => line.slice(0, item.tokens.at(-1)?.end);

  if (last.operator === '&') throw refusal('A program cannot be sent to the background with &', upTo(last));
  if (last.operator === '&&' || last.operator === '||')
    throw refusal(`Nothing follows ${last.operator}`, upTo(last));
  const stages = split(last.tokens, new Set(['|', '|&'])).map((part) => toStage(line, part));
  const earlier = items.findLast((item) => !isUtility(item.tokens[0]?.text));
  const previous = items.at(-1);
  if (earlier && stages.every((stage) => isUtility(stage.words[0]))) {
    throw refusal(
      'The program to debug must be the last command; the report gives its exit code',
      upTo(earlier),
    );
  }
  if (previous?.operator === '||')
    throw refusal('With ||, it is not certain which program to debug', upTo(previous));

  const before = items.map((item) => ({
    text: textOf(line, item.tokens),
    words: item.tokens.map((token) => token.text),
    operator: item.operator ?? ';',
  }));
  return { before, stages };
}

function refuseCompounds(line: string, tokens: Token[]): void {
  if (tokens.some((token) => token.kind === 'redirect' && /^\d?<<$/.test(token.text))) {
    throw badInput(
      'A here-document (<<) cannot be used. Pass its text as stdin, or save a script in it to a file.',
    );
  }
  const [first, last] = [tokens[0], tokens.at(-1)];
  if (first?.text === '(' && last?.text === ')') {
    throw refusal('A subshell cannot be debugged', line.slice(first.end, last.start));
  }
  const compound = tokens.find(
    (token, index) =>
      token.text === '(' ||
      token.text === ')' ||
      (KEYWORDS.has(token.text) && (index === 0 || tokens[index - 1]?.kind === 'operator')),
  );
  if (compound) {
    throw badInput(
      `The shell's "${compound.text}" cannot be used here. Quote it if it is part of an argument; else give just the command to debug.`,
    );
  }
}

interface Part {
  tokens: Token[];
  operator?: string;
}

function split(tokens: Token[], operators: Set<string>): Part[] {
  let part: Part = { tokens: [] };
  const parts = [part];
  for (const token of tokens) {
    if (token.kind === 'operator' && operators.has(token.text)) {
      part.operator = token.text;
      parts.push((part = { tokens: [] }));
    } else {
      part.tokens.push(token);
    }
  }
  return parts;
}

function textOf(line: string, tokens: Token[]): string {
  return line.slice(tokens[0]?.start, tokens.at(-1)?.end);
}

function toStage(line: string, { tokens, operator }: Part): Stage {
  const stage: Stage = { text: textOf(line, tokens), words: [], redirects: [] };
  for (let index = 0; index < tokens.length; index++) {
    const { kind, text } = tokens[index] as Token;
    if (kind === 'word') {
      stage.words.push(text);
      continue;
    }
    const target = tokens[++index];
    if (target?.kind !== 'word')
      throw badInput(`The command has no file after ${text}. Name one, or remove it.`);
    stage.redirects.push({ operator: text, target: target.text });
  }
  if (stage.words.length === 0)
    throw badInput('The command has a | or a redirection with no program. Name one.');
  if (operator === '|&') stage.redirects.push({ operator: '2>&', target: '1' });
  return stage;
}

/** The script of `bash -c SCRIPT`, when that is the whole stage. */
export function innerScript({ words, redirects }: Stage): string | undefined {
  const [shell = '', flag = '', script = ''] = words;
  const wraps =
    words.length === 3 && redirects.length === 0 && /(^|\/)(ba|z|da)?sh$/.test(shell) && /^-l?c$/.test(flag);
  return wraps ? literal(script) : undefined;
}
