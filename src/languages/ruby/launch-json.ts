import { existsSync } from 'node:fs';
import { executable, type Attachment, type EntryType } from '../../launch-json/entry-type.js';
import type { Fields } from '../../launch-json/fields.js';

/** Host and port from `host:port`, `:port` or `port`. */
function endpoint(fields: Fields, key: string): Attachment | undefined {
  const text = fields.text(key);
  if (text === undefined) return undefined;
  const [, host, port] = /^(?:(.+):|:)?(\d+)$/.exec(text.trim()) ?? [];
  if (port === undefined) throw fields.invalid([key], 'must be a port, or host:port');
  return { host, port: Number(port) };
}

export const entryType: EntryType = {
  language: 'ruby',
  types: ['rdbg', 'ruby_lsp', 'ruby'],
  implied: ['askParameters', 'useTerminal', 'localfs'],

  launch(fields, folder) {
    const args = fields.words('args');
    // Ruby LSP's `program` is a whole command line.
    if (fields.raw('type') === 'ruby_lsp') return { command: [fields.required('program'), args] };
    const command = fields.text('command');
    const bundled =
      fields.flag('useBundler') ?? (command === undefined && existsSync(fields.resolve('Gemfile')));
    const bundler = bundled && !command?.startsWith('bundle ') ? 'bundle exec' : '';
    // After a command, the script is any argument: `rails` and `server`, or `rspec` and `spec/a_spec.rb:12`.
    const script =
      command === undefined ? fields.required('script', 'program') : fields.text('script', 'program');
    const runner = command ?? executable(fields, fields.text('pathToRuby') ?? 'ruby');
    return { command: [bundler, runner, script === undefined ? '' : fields.pathWord(script, folder), args] };
  },

  attach(fields) {
    const pathMappings = fields.list('localfsMap').flatMap((map) =>
      map.split(',').map((pair) => {
        const [remote = '', ...local] = pair.split(':');
        return { remote, local: fields.resolve(local.join(':')) };
      }),
    );
    return { host: fields.text('debugHost'), ...endpoint(fields, 'debugPort'), pathMappings };
  },
};
