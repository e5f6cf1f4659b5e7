// Turns an entry of .vscode/launch.json into what `launch` or `attach` would have been given.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { BUILT_IN } from '../languages/registry.js';
import { platformName } from '../platform/name.js';
import { badInput } from '../protocol/errors.js';
import { clip } from '../support/text.js';
import { word, type Attachment, type EntryType } from './entry-type.js';
import { environmentOf, type EnvChanges } from './environment.js';
import { Fields } from './fields.js';
import { findEntry, type Entry } from './launch-file.js';
import { Variables, type Lookup } from './variables.js';

export interface LoadedConfig {
  /** The caller's own, so that relative breakpoints keep their meaning. The entry's is a `cd` in the command. */
  cwd: string;
  env: EnvChanges;
  language?: string;
  adapterOptions?: Record<string, unknown>;
  notes: string[];
  target: { kind: 'launch'; command: string; stopOnEntry?: boolean } | ({ kind: 'attach' } & Attachment);
}

export interface OpenFile {
  /** Absolute. */
  path: string;
  /** False for the default, which is the first breakpoint's file. */
  given: boolean;
}

export interface ConfigContext {
  cwd: string;
  /** What `${env:NAME}` reads. */
  env: Record<string, string | undefined>;
  types: EntryType[];
  /** What `${file}` stands for. */
  file?: OpenFile;
  platform?: NodeJS.Platform;
}

/** These arrange the editor's windows, and mean nothing without one. */
const EDITOR_FIELDS = [
  ...['name', 'type', 'presentation', 'console', 'consoleName', 'consoleTitle', 'internalConsoleOptions'],
  ...['externalConsole', 'terminal', 'serverReadyAction', 'suppressMultipleSessionWarning'],
];
const TASK_FIELDS = ['preLaunchTask', 'postDebugTask'];

export async function entryTypes(): Promise<EntryType[]> {
  const modules = await Promise.all(BUILT_IN.flatMap(({ launchJson }) => launchJson?.() ?? []));
  return modules.map(({ entryType }) => entryType);
}

function typeOf({ fields }: Entry, all: EntryType[]): EntryType {
  const name = typeof fields.type === 'string' ? fields.type : '';
  const type = all.find(({ types }) => types.includes(name.trim().toLowerCase()));
  if (type) return type;
  const known = all.flatMap(({ types }) => types).join(', ');
  throw badInput(
    `This entry's type, "${name}", is none of ${known}. Give launch the command that it would run.`,
  );
}

function targetOf(fields: Fields, type: EntryType, cwd: string): LoadedConfig['target'] {
  const request = fields.text('request')?.trim().toLowerCase() ?? 'launch';
  if (request !== 'launch' && request !== 'attach')
    throw fields.invalid(['request'], 'must be launch or attach');
  const folder = fields.file('cwd');
  const plan = request === 'attach' ? type.attach(fields) : type.launch(fields, folder ?? fields.workspace);
  if (!('command' in plan)) {
    return {
      kind: 'attach',
      ...plan,
      pathMappings: plan.pathMappings?.length ? plan.pathMappings : undefined,
    };
  }
  const runsIn = folder ?? plan.cwd ?? fields.workspace;
  const parts = [runsIn === cwd ? '' : `cd ${word(runsIn)} &&`, ...plan.command];
  const stopOnEntry = fields.flag('stopOnEntry', 'stopAtEntry', 'stopAtBeginningOfMainSubprogram');
  return { kind: 'launch', command: parts.filter(Boolean).join(' '), stopOnEntry };
}

function checkComplete(target: LoadedConfig['target'], { unresolved }: Variables): void {
  const instead =
    target.kind === 'launch'
      ? `call launch with this command, filled in: ${clip(target.command, 1000)}`
      : 'call attach with the pid or the port.';
  if (unresolved.size > 0) {
    const causes = [...unresolved].map(([variable, why]) => `${variable} has no value: ${why}.`);
    throw badInput(`${causes.join(' ')} Write the value into launch.json, or ${instead}`);
  }
  if (target.kind === 'attach' && (target.pid ?? target.port ?? target.core) === undefined) {
    throw badInput(`This entry names no process or port. Add one to launch.json, or ${instead}`);
  }
}

function notesOn(fields: Fields, type: EntryType): string[] {
  const tasks = TASK_FIELDS.flatMap((key) => {
    const task = fields.raw(key);
    return task === undefined
      ? []
      : `${key} ${JSON.stringify(task)} is not run: run it yourself if it is needed.`;
  });
  const isImplied = (key: string): boolean =>
    [...EDITOR_FIELDS, ...(type.implied ?? [])].includes(key) ||
    JSON.stringify(type.impliedValues?.[key]) === JSON.stringify(fields.raw(key));
  const unused = fields.unread().filter((key) => !isImplied(key));
  const ignored =
    unused.length > 0 ? [`launch.json fields that have no effect here: ${unused.join(', ')}.`] : [];
  return [...tasks, ...fields.notes, ...ignored];
}

function valueOf(file: OpenFile | undefined): Lookup {
  if (!file) return { lacking: "it is the editor's open file, so name one with the file argument" };
  return existsSync(file.path) ? file.path : { lacking: `there is no file ${file.path}` };
}

function notesOnFile(file: OpenFile | undefined, { usedFile }: Variables, cwd: string): string[] {
  if (file?.given === true && !usedFile) return ['file has no effect: this entry does not use ${file}.'];
  if (file?.given === false && usedFile)
    return [
      `\${file} is ${path.relative(cwd, file.path)}, the first breakpoint's file. Give file for another.`,
    ];
  return [];
}

export function loadConfig(
  name: string,
  { cwd, env, types, file, platform = platformName }: ConfigContext,
): LoadedConfig {
  const entry = findEntry(name, cwd, platform);
  const type = typeOf(entry, types);
  const variables = new Variables(entry, env, valueOf(file), type.variables);
  const fields = new Fields(entry, variables);
  const target = targetOf(fields, type, cwd);
  const changes = target.kind === 'launch' ? environmentOf(fields, type, env) : {};
  const adapterOptions = type.adapterOptions?.(fields);
  checkComplete(target, variables);
  return {
    cwd,
    env: changes,
    language: type.language,
    adapterOptions,
    notes: [...notesOnFile(file, variables, cwd), ...notesOn(fields, type)],
    target,
  };
}
