import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { executable, mappings, type EntryType } from '../../launch-json/entry-type.js';
import type { Fields } from '../../launch-json/fields.js';

const INSPECTOR_PORT = 9229;
const TYPESCRIPT = /\.([cm]?)tsx?$/;

/** The editor runs what a TypeScript `program` was compiled to: the file in `outFiles` whose path ends most alike. */
function compiled(fields: Fields, program: string): string | undefined {
  const wanted = program.replace(TYPESCRIPT, '.$1js').split(path.sep).reverse();
  const likeness = (file: string): number => {
    const parts = file.split(path.sep).reverse();
    return [...parts, undefined].findIndex((part, index) => part === undefined || part !== wanted[index]);
  };
  return fields
    .list('outFiles')
    .filter((glob) => !glob.startsWith('!'))
    .map((glob) => fields.resolve(glob.replace(/[^/\\]*\*.*/, '')))
    .flatMap((folder) => filesUnder(folder))
    .filter((file) => likeness(file) > 0)
    .sort((a, b) => likeness(b) - likeness(a) || a.length - b.length)[0];
}

function filesUnder(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [folder].filter(existsSync);
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => name !== 'node_modules' && !name.startsWith('.'))
    .flatMap((item) =>
      item.isDirectory() ? filesUnder(path.join(folder, item.name)) : path.join(folder, item.name),
    );
}

/** A runtime given by name, such as `tsx` or `mocha`, may be one of the project's packages. */
function runtimeOf(fields: Fields, name: string, folder: string): string {
  const installed = [folder, fields.workspace].map((base) => path.join(base, 'node_modules', '.bin', name));
  return executable(fields, installed.find(existsSync) ?? name);
}

export const entryType: EntryType = {
  language: 'javascript',
  types: ['node', 'pwa-node', 'node2', 'node-terminal'],
  implied: ['outFiles', 'outputCapture', 'protocol'],
  impliedValues: { sourceMaps: true, autoAttachChildProcesses: true, skipFiles: ['<node_internals>/**'] },

  launch(fields, folder) {
    const command = fields.text('command');
    if (command !== undefined) return { command: [command] };
    const runtime = fields.text('runtimeExecutable');
    const runtimeArgs = fields.words('runtimeArgs');
    const args = fields.words('args');
    const isPlain = runtime === undefined && runtimeArgs === '';
    let program = isPlain && args === '' ? fields.required('program') : fields.text('program');
    if (isPlain && program !== undefined && TYPESCRIPT.test(program)) {
      program = compiled(fields, fields.resolve(program, folder)) ?? program;
    }
    const script = program === undefined ? '' : fields.pathWord(program, folder);
    return {
      command: [
        runtime === undefined ? 'node' : runtimeOf(fields, runtime, folder),
        runtimeArgs,
        script,
        args,
      ],
    };
  },

  attach(fields) {
    const pathMappings = mappings([fields], 'localRoot', 'remoteRoot');
    if (fields.raw('processId') !== undefined) return { pid: fields.number('processId'), pathMappings };
    return { port: fields.number('port') ?? INSPECTOR_PORT, host: fields.text('address'), pathMappings };
  },
};
