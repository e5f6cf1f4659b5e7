// Finds one entry in a project's .vscode/launch.json.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { findNodeAtLocation } from 'jsonc-parser';
import { badInput, type BreakwaterError } from '../protocol/errors.js';
import { isRecord, type JsonObject } from '../support/json.js';
import { ancestors } from '../support/paths.js';
import { clip } from '../support/text.js';
import { objectOf, objectsIn, readJsonc } from './files.js';

export interface Entry {
  /** The folder that holds `.vscode`. */
  workspace: string;
  /** With this platform's section laid over them. */
  fields: JsonObject;
  inputs: JsonObject[];
}

const LAUNCH_FILE = path.join('.vscode', 'launch.json');
const PLATFORM_SECTIONS: Record<string, string> = { linux: 'linux', darwin: 'osx', win32: 'windows' };

function nameOf(entry: unknown): string {
  const name = isRecord(entry) ? entry.name : entry;
  return typeof name === 'string' ? name : '';
}

function namesOf(entries: unknown[]): string {
  return clip(entries.map((entry) => JSON.stringify(nameOf(entry))).join(', '), 2000);
}

/** The index of the entry with exactly this name, else of one that differs in case or spacing alone. */
function indexOf(name: string, entries: JsonObject[]): number {
  const loose = (text: string): string => text.normalize('NFKC').trim().replace(/\s+/g, ' ').toLowerCase();
  const names = entries.map(nameOf);
  return names.includes(name) ? names.indexOf(name) : names.map(loose).indexOf(loose(name));
}

function forPlatform(entry: JsonObject, platform: string): JsonObject {
  const section = entry[PLATFORM_SECTIONS[platform] ?? ''];
  const common = Object.entries(entry).filter(([key]) => !Object.values(PLATFORM_SECTIONS).includes(key));
  return { ...Object.fromEntries(common), ...(isRecord(section) ? section : {}) };
}

function notFound(name: string, file: string, document: JsonObject, problem?: string): BreakwaterError {
  const compounds = objectsIn(document.compounds);
  const members = compounds[indexOf(name, compounds)]?.configurations;
  if (Array.isArray(members)) {
    return badInput(`"${name}" is a compound. Launch its members one by one: ${namesOf(members)}.`);
  }
  const entries = objectsIn(document.configurations);
  const choice =
    entries.length > 0 ? `Give one of ${namesOf(entries)}, or a command.` : 'Give launch a command.';
  const cause = problem === undefined ? `${file} has` : `${problem}, and`;
  return badInput(`${cause} no configuration named "${clip(name, 100)}". ${choice}`);
}

export function findEntry(name: string, cwd: string, platform: string): Entry {
  const workspace = ancestors(cwd).find((folder) => existsSync(path.join(folder, LAUNCH_FILE)));
  if (workspace === undefined) {
    throw badInput(
      `There is no ${LAUNCH_FILE} in ${cwd} or above it. Set cwd to the project, or give a command.`,
    );
  }
  const file = path.join(workspace, LAUNCH_FILE);
  const { root, problemIn } = readJsonc(file);
  const document = objectOf(root);
  const nodes = (root && findNodeAtLocation(root, ['configurations'])?.children) ?? [];
  const node = nodes[indexOf(name, nodes.map(objectOf))];
  if (!node) throw notFound(name, file, document, problemIn());
  // A mistake in another entry does no harm; in this one, the parser may have dropped a field.
  const problem = problemIn(node);
  if (problem !== undefined) throw badInput(`${problem}. Fix it, or give launch a command.`);
  return { workspace, fields: forPlatform(objectOf(node), platform), inputs: objectsIn(document.inputs) };
}
