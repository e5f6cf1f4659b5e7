// One entry of the adapters file, checked field by field.
import { isRecord } from '../../support/json.js';
import { nearest } from '../../support/text.js';
import { variablesIn, type Template } from './template.js';

export interface Declaration {
  name: string;
  command: [string, ...string[]];
  transport: 'stdio' | 'socket' | 'port';
  env: Record<string, string>;
  extensions: string[];
  commands: string[];
  launch?: Template;
  attach: Partial<Record<'pid' | 'port' | 'core', Template>>;
  exceptionFilters: Partial<Record<'uncaught' | 'all', string[]>>;
  libraryPaths: string[];
  hiddenVariables: string[];
  returnVariable?: string;
  adapterId?: string;
  evaluateContext?: string;
  inheritsStdio: boolean;
  install?: string;
}

export class FieldError extends Error {
  constructor(field: string, problem: string) {
    super(`"${field}" ${problem}`);
  }
}

type Check = (value: unknown, field: string) => void;

function mustBe(what: string, holds: (value: unknown) => boolean): Check {
  return (value, field) => {
    if (!holds(value)) throw new FieldError(field, `must be ${what}`);
  };
}

function listOf(what: string, pattern = /^/): Check {
  return mustBe(
    what,
    (value) => Array.isArray(value) && value.every((item) => typeof item === 'string' && pattern.test(item)),
  );
}

const text = mustBe('a string', (value) => typeof value === 'string');
const texts = listOf('a list of strings');
const object = mustBe('an object', isRecord);

function fields(checks: Record<string, Check>): Check {
  return (value, field) => {
    object(value, field);
    for (const [key, item] of Object.entries(value as object)) {
      const name = field ? `${field}.${key}` : key;
      const check = Object.hasOwn(checks, key) ? checks[key] : undefined;
      if (!check)
        throw new FieldError(
          name,
          `is no field; the nearest is "${nearest(key, Object.keys(checks)) ?? ''}"`,
        );
      check(item, name);
    }
  };
}

function withVariables(shape: Check, own: string): Check {
  const known = [...own.split(' '), 'cwd', 'scratch', 'configDir'];
  return (value, field) => {
    shape(value, field);
    const unknown = variablesIn(value).find((name) => !known.includes(name));
    if (unknown !== undefined)
      throw new FieldError(field, `uses \${${unknown}}; its variables are ${known.join(', ')}`);
  };
}

const checkEntry = fields({
  command: withVariables(listOf('a list of words, as in ["dlv", "dap"]'), 'socket port'),
  transport: mustBe('"stdio", "socket" or "port"', (value) =>
    ['stdio', 'socket', 'port'].includes(value as string),
  ),
  env: mustBe(
    'an object of strings',
    (value) => isRecord(value) && Object.values(value).every((item) => typeof item === 'string'),
  ),
  extensions: listOf('a list of extensions with their dots, as in [".cs"]', /^\.[^./]+$/),
  commands: texts,
  launch: withVariables(object, 'program args runtime runtimeArgs env stopOnEntry'),
  attach: fields({
    pid: withVariables(object, 'pid'),
    port: withVariables(object, 'host port'),
    core: withVariables(object, 'core program'),
  }),
  exceptionFilters: fields({ uncaught: texts, all: texts }),
  libraryPaths: texts,
  hiddenVariables: texts,
  returnVariable: text,
  adapterId: text,
  evaluateContext: text,
  inheritsStdio: mustBe('true or false', (value) => typeof value === 'boolean'),
  install: text,
});

/** Throws a `FieldError`. */
export function toDeclaration(name: string, entry: Record<string, unknown>): Declaration {
  checkEntry(entry, '');
  const { command, transport = 'stdio', ...given } = entry as Partial<Declaration>;
  if (!command?.[0]) throw new FieldError('command', 'must name the debugger, as in ["dlv", "dap"]');
  const addresses = variablesIn(command).filter((variable) => variable === 'socket' || variable === 'port');
  if ((addresses[0] ?? 'stdio') !== transport) {
    const problem =
      transport === 'stdio'
        ? `must be "${addresses[0] ?? ''}", as "command" has that variable`
        : `needs \${${transport}} in "command"`;
    throw new FieldError('transport', problem);
  }
  if (given.inheritsStdio && transport === 'stdio')
    throw new FieldError('inheritsStdio', 'needs the transport "socket" or "port"');
  if (!given.launch && !given.attach) throw new FieldError('launch', 'or "attach" must be given');
  const lists = { extensions: [], commands: [], libraryPaths: [], hiddenVariables: [] };
  return {
    ...lists,
    env: {},
    attach: {},
    exceptionFilters: {},
    inheritsStdio: false,
    ...given,
    name,
    command,
    transport,
  };
}
