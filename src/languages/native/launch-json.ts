import { shellJoin } from '../../support/text.js';
import { word, type Attachment, type EntryType } from '../../launch-json/entry-type.js';
import type { Fields } from '../../launch-json/fields.js';

/** CodeLLDB names a build, and runs what it makes. */
function cargoCommand(fields: Fields): string[] {
  const isList = Array.isArray(fields.raw('cargo'));
  const [cargo] = isList ? [] : fields.nested('cargo');
  const [verb = 'run', ...given] = cargo?.list('args') ?? fields.list('cargo');
  const flags = given.filter((flag) => flag !== '--no-run');
  const [filter] = cargo?.nested('filter') ?? [];
  const kind = filter?.text('kind');
  if (kind !== undefined && !flags.some((flag) => /^--(?:lib|bin|test|example|bench)(?:=|$)/.test(flag))) {
    const name = filter?.text('name');
    if (kind === 'lib') flags.unshift('--lib');
    else if (name !== undefined) flags.unshift(`--${kind}=${name}`);
  }
  // If set, it is `${cargo:program}`: the same file.
  fields.raw('program');
  const args = fields.words('args');
  return [
    shellJoin(['cargo', verb === 'build' ? 'run' : verb, ...flags]),
    args && !flags.includes('--') ? '--' : '',
    args,
  ];
}

/** cppdbg hands its arguments to a shell, and entries rely on that for `"<", "input.txt"`. */
function argumentsOf(fields: Fields): string {
  if (fields.raw('type') !== 'cppdbg' || !Array.isArray(fields.raw('args')))
    return fields.words('args', 'arguments');
  const redirection = /^(?:2>&1$|<|[12&]?>>?)\s*/;
  const words = fields.list('args').map((arg) => {
    const operator = redirection.exec(arg)?.[0] ?? '';
    return operator + (operator && operator === arg ? '' : word(arg.slice(operator.length)));
  });
  return words.join(' ');
}

/** These entries name a core file under either request. */
function coreDump(fields: Fields, folder: string): Attachment | undefined {
  // Running such an entry's program here would be another thing than it asks for.
  if (fields.raw('miDebuggerServerAddress') !== undefined) {
    throw fields.invalid(['miDebuggerServerAddress'], 'is not supported: run Breakwater on that machine');
  }
  const core = fields.file('coreDumpPath', folder) ?? fields.file('coreFile', folder);
  return core === undefined ? undefined : { core, program: fields.file('program', folder) };
}

export const entryType: EntryType = {
  language: 'native',
  types: ['lldb', 'lldb-dap', 'lldb-vscode', 'cppdbg', 'cppvsdbg', 'gdb'],
  implied: ['sourceLanguages'],

  launch(fields, folder) {
    if (fields.raw('cargo') !== undefined) return { command: cargoCommand(fields) };
    return (
      coreDump(fields, folder) ?? {
        command: [word(fields.resolve(fields.required('program', 'target'), folder)), argumentsOf(fields)],
      }
    );
  },

  attach(fields) {
    const target = coreDump(fields, fields.workspace) ?? { pid: fields.number('pid', 'processId') };
    // A running process names its own program.
    fields.raw('program');
    return target;
  },
};
