// A web framework catches what a handler throws, and answers 500. A breakpoint that never pauses, in the function to
// which it hands the error, tells of that. Unlike a wrapper, it also works in a server that was attached to.
import { readManifest } from '../runners/observe.js';
import type { Emit } from './events.js';
import type { Script } from './script.js';
import type { SharedBreakpoints } from './shared-breakpoints.js';

interface ErrorPath {
  framework: string;
  /** Its first group is the package's folder. */
  url: RegExp;
  /** The function's name, and which of its parameters is the error. */
  name: RegExp;
  parameter: number;
}

const inPackage = (name: string, file: string): RegExp =>
  new RegExp(`^(.*/node_modules/${name})/${file}\\.js$`.replaceAll('/', '[\\\\/]'));

const ERROR_PATHS: ErrorPath[] = [
  // Express has one path to the program's own error handlers, in version 4 and in 5, and another when there is none.
  {
    framework: 'Express',
    url: inPackage('express', 'lib/router/layer'),
    name: /^handle_error$/,
    parameter: 0,
  },
  { framework: 'Express', url: inPackage('router', 'lib/layer'), name: /^handle_?error$/i, parameter: 0 },
  { framework: 'Express', url: inPackage('express', 'lib/application'), name: /^logerror$/, parameter: 0 },
  {
    framework: 'Fastify',
    url: inPackage('fastify', 'lib/error-handler'),
    name: /^handleError$/,
    parameter: 1,
  },
  { framework: 'Koa', url: inPackage('koa', 'lib/context'), name: /^onerror$/, parameter: 0 },
];

export const FRAMEWORK_URLS = ERROR_PATHS.map(({ url }) => url.source);

export async function hookFramework(
  script: Script,
  shared: SharedBreakpoints,
  agent: string,
  emit: Emit,
): Promise<void> {
  const errorPath = ERROR_PATHS.find(({ url }) => url.test(script.url));
  if (!errorPath) return;
  const { framework, url, name, parameter } = errorPath;
  const [text, { functions }] = await Promise.all([script.text(), script.outline()]);
  const found = functions.find(({ path }) => name.test(path.at(-1) ?? ''));
  const error = found?.parameters[parameter];
  const location = found && { ...text.position(found.entry), scriptId: script.id };
  if (
    location &&
    error &&
    (await shared.add(errorPath, location, `${agent}.caught('${framework}', ${error})`))
  )
    return;
  const { name: tool = framework, version } = readManifest(url.exec(script.file ?? '')?.[1] ?? '');
  emit('hookMissed', { tool, version, consequence: 'an exception that it catches is not noted' });
}
