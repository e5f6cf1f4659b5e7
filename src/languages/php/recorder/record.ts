import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { missingTool } from '../../../protocol/errors.js';
import { RECORDING_VARIABLE, type RecordingRequest } from '../../../protocol/recording.js';
import { ignore } from '../../../support/async.js';
import { distPath, isInside, realPath } from '../../../support/paths.js';
import type { Host, LaunchPlan } from '../../language.js';
import { resolveCommand } from '../command.js';
import { DEEP_NESTING, inheritedBy, inspect } from '../settings.js';
import { installPhp } from '../toolchain.js';
import { instrument, type FunctionTable } from './instrument.js';
import { rewriteLibrary } from './library.js';
import { Text } from './text.js';

const TEST_FILE = /(^|[\\/])(tests?|specs?)[\\/]|Test\.php$/i;
const INSTALLED = /(^|[\\/])vendor[\\/]|\.phar$/;

/** What runtime/recorder/Loader.php gets for a file. Sources go both ways in base64, since they are bytes. */
interface Rewritten {
  source?: string;
  functions?: FunctionTable[];
  note?: string;
}

export async function record(plan: LaunchPlan, host: Host, request: string): Promise<void> {
  const command = resolveCommand(plan);
  const { prepended } = await inspect(command, plan, host, ({ version }) => {
    if (parseInt(version) >= 8) return;
    throw missingTool(
      `Recording needs PHP 8, and ${command.php} is PHP ${version}. Install it: ${installPhp()}`,
    );
  });
  const { roots } = JSON.parse(readFileSync(request, 'utf8')) as RecordingRequest;
  const numbering = { last: 0 };
  const socket = await host.listen((stream) =>
    serve(stream, (file, text) => rewrite(file, text, roots, numbering)),
  );
  const settings = [
    `auto_prepend_file="${realPath(distPath('runtime', 'php', 'recorder', 'start.php'))}"`,
    DEEP_NESTING,
  ];
  const env = {
    ...plan.env,
    [RECORDING_VARIABLE]: request,
    BREAKWATER_PHP_SOCKET: socket,
    BREAKWATER_PHP_PREPEND: prepended,
  };
  // Ours come last, to overrule the command's own.
  const flags = [...command.settings, ...settings.flatMap((setting) => ['-d', setting])];
  await host.spawnProgram({
    file: command.starter ?? command.php,
    args: command.starter ? command.args : [...flags, ...command.args.slice(command.settings.length)],
    cwd: plan.cwd,
    env: inheritedBy(env, settings, host),
  });
}

function serve(stream: Socket, answer: (file: string, text: Text) => Rewritten): void {
  const lines = createInterface({ input: stream }).on('error', ignore);
  lines.once('line', (line) => {
    let reply: Rewritten;
    const [file = '', source = ''] = line.split(' ').map((part) => Buffer.from(part, 'base64'));
    try {
      reply = answer(file.toString(), new Text(source.toString('latin1')));
    } catch (error) {
      reply = { note: `${file.toString()} was not recorded: ${(error as Error).message}` };
    }
    stream.end(JSON.stringify(reply));
  });
}

function rewrite(file: string, text: Text, roots: string[], numbering: { last: number }): Rewritten {
  const root = roots.find((each) => isInside(each, file));
  const inside = root !== undefined && path.isAbsolute(file) ? path.relative(root, file) : undefined;
  const own = inside !== undefined && !INSTALLED.test(inside);
  const functions = own ? instrument(text, { file, test: TEST_FILE.test(inside) }, numbering) : undefined;
  const note = rewriteLibrary(text, file);
  return { source: Buffer.from(text.edited(), 'latin1').toString('base64'), functions, note };
}
