import type { PathMapping } from '../../../protocol/messages.js';
import { shellJoin } from '../../../support/text.js';
import { executable, type EntryType } from '../entry-type.js';
import type { Fields } from '../fields.js';

const XDEBUG_PORT = 9003;

/** From an object whose keys are remote folders and whose values are local ones. */
function mappingTable(fields: Fields, key: string): PathMapping[] {
  return fields
    .nested(key)
    .flatMap((table) =>
      table.unread().map((remote) => ({ local: table.resolve(table.required(remote)), remote })),
    );
}

export const phpEntry: EntryType = {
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

  attach(fields) {
    return { port: fields.number('port') ?? XDEBUG_PORT, pathMappings: mappingTable(fields, 'pathMappings') };
  },
};
