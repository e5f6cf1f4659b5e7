// Starts a command under its language's recorder.
import { existsSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Language, LaunchPlan } from '../../languages/language.js';
import {
  RECORDING_STEPS,
  SAMPLED_CALLS,
  SAMPLED_LINES,
  type RecordingOrder,
  type RecordingRequest,
} from '../../protocol/recording.js';
import { isInside, realPath } from '../../support/paths.js';
import type { WorkerHost } from '../host/host.js';
import { recordByStepping } from './stepping/index.js';
import { gitIn, repositoryRoot, uncommittedChanges } from './uncommitted.js';

const VALUE_CHARS = 160;

export async function startRecording(
  language: Language,
  plan: LaunchPlan,
  order: RecordingOrder,
  host: WorkerHost,
): Promise<void> {
  const git = gitIn(plan, host);
  const repository = await repositoryRoot(git);
  if (order.changesFile !== undefined && repository !== undefined) {
    writeFileSync(order.changesFile, JSON.stringify(await uncommittedChanges(git, repository)));
  }
  const request: RecordingRequest = {
    folder: order.folder,
    roots: projectRoots(language, plan, host.root, repository),
    detail: order.detail,
    limits: {
      steps: RECORDING_STEPS,
      bytes: order.bytes,
      sampledCalls: SAMPLED_CALLS,
      sampledLines: SAMPLED_LINES,
      valueChars: VALUE_CHARS,
    },
  };
  if (!language.record || (await language.canRecord?.(plan, host)) === false)
    return recordByStepping(language, plan, request, host);
  const file = path.join(host.scratch, 'recording.json');
  writeFileSync(file, JSON.stringify(request));
  await language.record(plan, host, file);
}

/** The working folders, their repository, and the folder of any source file that the command names. */
function projectRoots(
  { extensions }: Language,
  { argv, cwd }: LaunchPlan,
  root: string,
  repository?: string,
): string[] {
  const scripts = argv
    .map((word) => path.resolve(cwd, word))
    .filter((file) => extensions.includes(path.extname(file)) && existsSync(file));
  // A home folder that is kept in git is no project.
  const around = repository === undefined || repository === realPath(os.homedir()) ? [] : [repository];
  const all = [
    ...new Set([root, realPath(cwd), ...around, ...scripts.map((file) => path.dirname(realPath(file)))]),
  ];
  return all.filter((folder) => !all.some((other) => other !== folder && isInside(other, folder)));
}
