import { existsSync } from 'node:fs';
import { livenessOf } from '../containment/identity.js';
import { allLanguages } from '../languages/registry.js';
import { withUsualPath } from '../languages/shared/executables.js';
import { badInput, messageOf, unsupported } from '../protocol/errors.js';
import type { AttachTarget, StartRequest } from '../protocol/messages.js';
import { checkPlatform, LanguageChoice } from './choose-language.js';
import { startCommand } from './command/start.js';
import type { WorkerHost } from './host/host.js';

/** Launches the command or attaches to the target, through its language. */
export async function startTarget(request: StartRequest, host: WorkerHost): Promise<void> {
  const { target, cwd } = request;
  const env = withUsualPath(request.env);
  const options = request.adapterOptions ?? {};
  const languages = await allLanguages(request.settings.adaptersFile, (error) => host.note(messageOf(error)));
  const choice = new LanguageChoice(request, languages);

  if (target.kind === 'attach') {
    await checkTarget(target);
    const language = await choice.forTarget(target);
    host.identify(language.name);
    checkPlatform(language);
    if (!language.attach)
      throw unsupported(`Breakwater cannot attach to ${language.name} programs. Use launch.`);
    if (target.pid !== undefined) host.programStarted(target.pid);
    return language.attach({ ...target, cwd, env, options }, host);
  }

  return startCommand({ ...request, target }, { cwd, env }, choice, host);
}

async function checkTarget({ pid, pidStart, core, program }: AttachTarget): Promise<void> {
  if (pid !== undefined && (await livenessOf(pid, pidStart)) === 'dead') {
    throw badInput(`Process ${pid} is not running. Find the program's current pid, or launch it.`);
  }
  const missing = [core, program].find((file) => file !== undefined && !existsSync(file));
  if (missing !== undefined) throw badInput(`There is no file ${missing}. Fix the path, or set cwd.`);
}
