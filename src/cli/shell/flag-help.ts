// What `--help` says of each tool's flags. `tools/list` has no room to describe them all, and help has.
import type { JsonSchema } from '../../mcp/json-schema.js';

/** By `TOOL.ARGUMENT`, or by the argument alone where it means the same in every tool. */
const DESCRIPTIONS: Record<string, string | undefined> = {
  adapter_options: "For the language's debugger",
  config: 'In place of a command, a name in .vscode/launch.json',
  command: 'After --, as you would type it; or the whole line as one quoted word',
  count: 'How many items a page has',
  cwd: 'Default: the working folder',
  env: 'Set a variable; may be repeated',
  exceptions: 'Which ones stop the program',
  file: 'With --config, the value of its ${file}',
  frame: 'An index in the stack, from 0. Default: the innermost of your own code',
  grep: 'Only what matches this pattern',
  language: 'Where the command does not tell it',
  restart_on_failure: 'Times to start again if the debugger dies',
  session: 'Such as s1. Needed only while several are live',
  show: 'An expression to show at every stop',
  start: 'The first item of a page, from 0',
  stdin: "The program's whole input",
  stop_on_entry: 'Pause before its first line',
  thread: 'Default: the one that stopped',
  timeout_ms: 'The longest wait. Default 10000',
  'attach.core': 'A core dump, in place of a live program',
  'attach.host': 'Where --port is. Default: this machine',
  'attach.path_mappings': 'Where its sources are here, as {"local": …, "remote": …}',
  'attach.pid': 'The process to debug',
  'attach.port': "The program's debug port",
  'attach.program': 'The executable of --core',
  'breakpoints.clear': 'Remove them all',
  'breakpoints.remove': "A breakpoint's number",
  'close.session': 'Such as s1, or "all"',
  'control.run_to': "FILE:LINE; or a recorded call, in quotes: '#4'",
  'evaluate.depth': 'Levels of a value to open, up to 10',
  'explain.session': 'In place of a command, rerun that of this debug session',
  'health.include_logs': "Add the program's latest output",
  'health.url': 'An endpoint to probe',
  'history.session': 'Default: the latest that has a recording',
  'inspect.address': 'For memory or disassembly: a number, a pointer or &variable',
  'inspect.breakpoint': "For records: only this breakpoint's",
  'output.eof': "Close the program's stdin",
  'output.input': "A line to write to the program's stdin",
  'sessions.session': 'List only this one',
};

/** The schema describes these for a client that has no shell. */
const REWORDED = new Set(['command', 'config', 'file', 'stdin']);

export function describeFlag(tool: string, argument: string, schema: JsonSchema): string {
  const fromSchema = REWORDED.has(argument) ? undefined : schema.description;
  return [
    DESCRIPTIONS[`${tool}.${argument}`] ?? fromSchema ?? DESCRIPTIONS[argument],
    schema.enum?.join(', '),
    schema.type === 'array' && 'may be repeated',
  ]
    .filter(Boolean)
    .join('; ');
}
