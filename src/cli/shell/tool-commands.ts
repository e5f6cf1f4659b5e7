// A command for each tool, made from the tool's own definition.
import { Option, type Command } from 'commander';
import { inputSchemaOf, TOOLS } from '../../mcp/catalogue.js';
import type { JsonSchema } from '../../mcp/json-schema.js';
import type { Tool } from '../../mcp/tool.js';
import { badInput, messageOf } from '../../protocol/errors.js';
import { flagOf, MAIN_ARGUMENTS } from '../../protocol/message.js';
import { shellJoin } from '../../support/text.js';
import { describeFlag } from './flag-help.js';

const BREAKPOINT_HELP = `
A breakpoint is FILE:LINE, or JSON with FIELDS:
  -b '{"file": "a.py", "text": "total +=", "record": ["i", "total"]}'
  -b '{"function": "rate", "trace": true}'`;

const NOTATION = `
In a reply, #N is a call, which \`breakwater history --call N\` opens. In the tree, … stands for callers that are
left out, and (+3 calls) for callees. After a source line, « says what the line did. (earlier) marks the text
of an object that has changed since.`;

/** By a tool's main argument, where that may hold a word which looks like an option. */
const DASH_HINTS: Record<string, string | undefined> = {
  command: "put -- before the program's command; ",
  expressions: 'put -- before an expression that begins with -; ',
};

export function addToolCommands(program: Command): void {
  for (const tool of TOOLS) addToolCommand(program, tool);
}

function addToolCommand(program: Command, tool: Tool): void {
  const { name } = tool;
  const properties = inputSchemaOf(tool).properties ?? {};
  const main = MAIN_ARGUMENTS[name] ?? '';
  const command = program
    .command(name)
    .description(tool.description)
    .summary(tool.description.split(/(?<=\.) /)[0] ?? '')
    .argument(`[${main}...]`, `as ${flagOf(main)}`)
    .usage(main === 'command' ? '[options] -- COMMAND...' : `[${main}] [options]`)
    .showHelpAfterError(`(${DASH_HINTS[main] ?? ''}breakwater ${name} --help lists the options)`);
  if (name === 'explain' || name === 'history') command.addHelpText('after', NOTATION);
  const given = new Map<string, string[]>();
  const bare: string[] = [];
  for (const [argument, schema] of Object.entries(properties)) {
    const take = (value: string | null): void => {
      const isFlag = schema.type === 'boolean' && !/^(true|false)$/i.test(value ?? '');
      // In `close --terminate s1`, the word after the flag is no value of it.
      if (isFlag && value !== null) bare.push(value);
      given.set(argument, [...(given.get(argument) ?? []), isFlag ? 'true' : (value ?? '')]);
    };
    for (const option of optionsFor(name, argument, schema))
      command.addOption(option).on(`option:${option.name()}`, take);
    if (isBreakpointList(schema))
      command.addHelpText(
        'after',
        BREAKPOINT_HELP.replace('FIELDS', Object.keys(schema.items?.properties ?? {}).join(', ')),
      );
  }
  command
    .option('--json', 'print the structured result')
    .action(async (words: string[], flags: { json?: boolean }) => {
      try {
        const rest = [...bare, ...words];
        // One word is a whole command line; several were split by the caller's shell already.
        const values = main === 'command' && rest.length > 1 ? [shellJoin(rest)] : rest;
        if (values.length > 0) given.set(main, [...(given.get(main) ?? []), ...values]);
        const args = [...given].map(
          ([argument, each]) => [argument, toValue(argument, each, properties[argument] ?? {})] as const,
        );
        const { callFromShell } = await import('./client.js');
        process.exitCode = await callFromShell(name, Object.fromEntries(args), flags.json === true);
      } catch (error) {
        const text = messageOf(error);
        process.stdout.write(`${flags.json ? JSON.stringify({ error: text }) : text}\n`, () =>
          process.exit(1),
        );
      }
    });
}

function isBreakpointList({ items }: JsonSchema): boolean {
  return items?.properties?.line !== undefined;
}

/** The flag with dashes, and unlisted, the one with the argument's own underscores. */
function optionsFor(tool: string, argument: string, schema: JsonSchema): Option[] {
  const value = placeholderOf(schema);
  const short = isBreakpointList(schema) ? '-b, ' : '';
  const listed = new Option(`${short}${flagOf(argument)} ${value}`, describeFlag(tool, argument, schema));
  return argument.includes('_') ? [listed, new Option(`--${argument} ${value}`).hideHelp()] : [listed];
}

function placeholderOf(schema: JsonSchema): string {
  if (isBreakpointList(schema)) return '<breakpoint>';
  if (schema.items?.type === 'object') return '<json>';
  const { type } = schema.items ?? schema;
  if (type === 'boolean') return '[true|false]';
  if (type === 'object') return '<name=value>';
  return type === 'integer' ? '<n>' : '<text>';
}

/** Numbers, booleans and breakpoints stay text: the server reads those as it does for any client. */
function toValue(argument: string, values: string[], schema: JsonSchema): unknown {
  if (schema.type === 'object')
    return Object.fromEntries(values.flatMap((each) => toEntries(argument, each)));
  if (schema.items?.type === 'object' && !isBreakpointList(schema))
    return values.map((each) => Object.fromEntries(toEntries(argument, each)));
  if (schema.type === 'array') return values.length === 1 && isBreakpointList(schema) ? values[0] : values;
  if (values.length > 1)
    throw badInput(`${flagOf(argument)} takes one value, but got: ${shellJoin(values)}. Give one.`);
  return values[0];
}

function toEntries(argument: string, text: string): [string, unknown][] {
  const [, name, value] = /^([^={]+)=(.*)$/s.exec(text) ?? [];
  if (name !== undefined) return [[name, value]];
  try {
    return Object.entries(JSON.parse(text.trim().startsWith('{') ? text : '') as object);
  } catch {
    throw badInput(
      `${flagOf(argument)} ${shellJoin([text])} is neither NAME=VALUE nor a JSON object. Give one of those.`,
    );
  }
}
