import { shellJoin } from '../../support/text.js';
import { executable, mappings, word, type EntryType } from '../../launch-json/entry-type.js';
import type { Fields } from '../../launch-json/fields.js';

function whatRuns(fields: Fields, folder: string): string {
  const module = fields.text('module');
  if (module !== undefined) return `-m ${word(module)}`;
  const code = fields.list('code');
  if (code.length > 0) return `-c ${word(code.join('\n'))}`;
  return fields.pathWord(fields.required('program', 'module'), folder);
}

export const entryType: EntryType = {
  language: 'python',
  types: ['debugpy', 'python'],
  implied: ['redirectOutput', 'showReturnValue'],
  impliedValues: { justMyCode: true, subProcess: true },
  variables: {
    'command:python.interpreterPath': 'python',
    'config:python.pythonPath': 'python',
    'config:python.interpreterPath': 'python',
    'config:python.defaultInterpreterPath': 'python',
  },
  defaultEnvFile: '.env',
  expandsEnvFile: true,

  launch(fields, folder) {
    const [python = 'python', ...flags] = fields.list('python', 'pythonPath');
    const interpreter = [executable(fields, python), shellJoin(flags), fields.words('pythonArgs')];
    return { command: [...interpreter, whatRuns(fields, folder), fields.words('args')] };
  },

  attach(fields) {
    if (fields.raw('listen') !== undefined) {
      throw fields.invalid(
        ['listen'],
        'is not supported: let the program call debugpy.listen(), and use "connect"',
      );
    }
    const [address = fields] = fields.nested('connect');
    return {
      pid: fields.number('processId'),
      port: address.number('port'),
      host: address.text('host'),
      pathMappings: mappings([...fields.nested('pathMappings'), fields], 'localRoot', 'remoteRoot'),
    };
  },
};
