import path from 'node:path';
import { mappings, word, type EntryType } from '../../launch-json/entry-type.js';

const DELVE_PORT = 2345;

export const entryType: EntryType = {
  language: 'go',
  types: ['go'],
  implied: ['debugAdapter', 'apiVersion'],
  expandsEnvFile: true,

  launch(fields) {
    const mode = fields.text('mode') ?? 'auto';
    if (mode === 'remote') return this.attach(fields);
    const program = fields.file('program') ?? fields.workspace;
    if (mode === 'core') return { core: fields.resolve(fields.required('coreFilePath')), program };
    const args = fields.words('args');
    if (mode === 'exec') return { command: [word(program), args], cwd: path.dirname(program) };
    if (!['auto', 'debug', 'test'].includes(mode))
      throw fields.invalid(['mode'], `"${mode}" is not supported`);

    // As in the editor, a program runs in its package's folder.
    const cwd = program.endsWith('.go') ? path.dirname(program) : program;
    const flags = fields.words('buildFlags');
    const isTest = mode === 'test' || (mode === 'auto' && program.endsWith('_test.go'));
    return isTest
      ? { command: ['go test', flags, word(cwd), args && `-args ${args}`], cwd }
      : { command: ['go run', flags, word(program), args], cwd };
  },

  attach(fields) {
    if (fields.text('mode') !== 'remote') return { pid: fields.number('processId') };
    const substitutions = mappings(fields.nested('substitutePath'), 'from', 'to');
    return {
      port: fields.number('port') ?? DELVE_PORT,
      host: fields.text('host'),
      pathMappings: [...substitutions, ...mappings([fields], 'cwd', 'remotePath')],
    };
  },
};
