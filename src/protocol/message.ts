// Text for the caller, with its next steps kept as data, so that each way of calling shows them in its own syntax.
import { isWindows } from '../platform/name.js';
import { cmdJoin, shellJoin } from '../support/text.js';

/** How the caller writes a tool call. */
export type CallSyntax = 'mcp' | 'shell';

/** The argument of each tool that may stand bare in a shell. */
export const MAIN_ARGUMENTS: Record<string, string | undefined> = {
  explain: 'command',
  history: 'call',
  launch: 'command',
  attach: 'pid',
  control: 'action',
  breakpoints: 'add',
  inspect: 'what',
  evaluate: 'expressions',
  output: 'session',
  sessions: 'session',
  health: 'url',
  close: 'session',
};

let syntax: CallSyntax = 'mcp';

/** For the whole process: a server has callers of one kind only, and so have its workers. */
export function setCallSyntax(chosen: CallSyntax): void {
  syntax = chosen;
}

export function flagOf(argument: string): string {
  return `--${argument.replaceAll('_', '-')}`;
}

/** One argument of a call, outside any call. */
export function renderArgument(name: string, value: string): string {
  return syntax === 'shell' ? `${flagOf(name)} ${value}` : `${name}: ${value}`;
}

export interface ToolCall {
  tool: string;
  arguments?: Record<string, unknown>;
}

/** Plain text, or text with tool calls in it. It is JSON, so agents and workers send it as it is. */
export type Message = string | (string | ToolCall)[];

export function toolCall(tool: string, args?: Record<string, unknown>): ToolCall {
  return { tool, arguments: args };
}

/** A template whose values may be tool calls and other messages: say`Use ${toolCall('close')}.` */
export function say(texts: TemplateStringsArray, ...values: (Message | ToolCall | number)[]): Message {
  return texts.flatMap((text, index) => {
    const value = values[index] ?? [];
    return [text, typeof value === 'number' ? String(value) : value].flat();
  });
}

/** The one place where a tool call becomes text. */
export function renderMessage(message: Message | ToolCall): string {
  return [message]
    .flat()
    .map((part) => (typeof part === 'string' ? part : renderCall(part)))
    .join('');
}

function renderCall({ tool, arguments: args = {} }: ToolCall): string {
  if (syntax === 'shell') return renderCommand(tool, args);
  return Object.keys(args).length === 0 ? tool : `${tool} ${renderValue(args)}`;
}

function renderCommand(tool: string, args: Record<string, unknown>): string {
  const words = Object.entries(args).flatMap(([name, value]) =>
    [value ?? []].flat().flatMap((item) => {
      const word = typeof item === 'string' ? item : JSON.stringify(item);
      // A bare number would not say what it counts.
      const isBare = name === MAIN_ARGUMENTS[tool] && typeof item === 'string' && !word.startsWith('-');
      if (isBare) return [word];
      return item === true ? [flagOf(name)] : [flagOf(name), word];
    }),
  );
  const join = isWindows ? cmdJoin : shellJoin;
  return `\`${join(['breakwater', tool, ...words])}\``;
}

function renderValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(renderValue).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([name, field]) => `${name}: ${renderValue(field)}`).join(', ')}}`;
}
