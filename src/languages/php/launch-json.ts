import { unsupported } from '../../protocol/errors.js';
import { shellJoin } from '../../support/text.js';
import { executable, type EntryType } from '../../launch-json/entry-type.js';

export const entryType: EntryType = {
  language: 'php',
  types: ['php'],
  implied: ['port'],
  droppedEnv: /^XDEBUG_(?:CONFIG|MODE|SESSION|TRIGGER)$/,

  launch(fields, folder) {
    const program = fields.text('program');
    const flags = fields.list('runtimeArgs').filter((flag) => !/^-d\s*xdebug\./.test(flag));
    // "Listen for Xdebug" starts nothing.
    if (program === undefined && flags.length === 0) return this.attach(fields);
    const php = executable(fields, fields.text('runtimeExecutable') ?? 'php');
    const script = program === undefined ? '' : fields.pathWord(program, folder);
    return { command: [php, shellJoin(flags), script, fields.words('args')] };
  },

  attach() {
    throw unsupported(
      'This entry waits for Xdebug, but PHP is debugged only when launched. Give a command, such as "php -S 127.0.0.1:8000".',
    );
  },
};
