// The format of a record on disk: enough for another process to finish a teardown.
import os from 'node:os';
import { isRecord, type JsonObject } from '../support/json.js';
import type { Claim, Known } from './claim.js';
import type { EnclosureFacts } from './enclosure.js';
import { startTimeOf } from './identity.js';
import { processTable } from './platforms/current.js';
import type { Identity, Marks } from './platforms/process-table.js';

export const RECORD_VERSION = 1;

/** A server, and where its pids have their meaning. `start` is empty if it could not be looked up. */
export interface Owner extends Identity {
  host: string;
  boot: string;
  bootSession?: string;
  namespace: string;
}

export type Closer = 'server' | 'guardian' | 'next start';

export interface SessionRecord extends EnclosureFacts {
  version: number;
  /** The file's name, without `.json`. Ids sort by age. */
  id: string;
  server?: Owner;
  marks?: Marks;
  scratch?: string;
  processes: Known[];
  /** Set while something survives the reaper. */
  teardown?: { pendingSince: string; survivors: number[] };
  closed?: { at: string; by: Closer };
}

export async function thisServer(): Promise<Owner> {
  const [start = '', bootSession] = await Promise.all([startTimeOf(process.pid), processTable.bootSession()]);
  return {
    pid: process.pid,
    start,
    host: os.hostname(),
    boot: processTable.bootId(),
    bootSession,
    namespace: processTable.pidNamespace(),
  };
}

/** A record with a part missing claims nothing by that part: an empty mark or start time proves no process. */
export function claimOf(record: SessionRecord): Claim {
  const worker = record.processes.find(({ role }) => role === 'worker');
  return {
    marks: record.marks ?? { variable: '' },
    since: (worker ?? record.server)?.start ?? '',
    known: record.processes,
    keepChildren: record.keepChildren === true,
  };
}

function isPid(value: unknown): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value > 0;
}

function hasTexts(value: unknown, ...names: string[]): value is JsonObject {
  return isRecord(value) && names.every((name) => typeof value[name] === 'string');
}

function isIdentity(value: unknown): boolean {
  return hasTexts(value, 'start') && isPid(value.pid) && /^\d+$/.test(value.start as string);
}

const isText = (value: unknown): boolean => typeof value === 'string';

/** A field that fails its check is read as missing. */
const CHECKS: Record<string, (value: unknown) => boolean> = {
  server: (value) =>
    hasTexts(value, 'start', 'host', 'boot', 'namespace') &&
    isPid(value.pid) &&
    /^\d*$/.test(value.start as string),
  marks: (value) => hasTexts(value, 'variable') && ['undefined', 'number'].includes(typeof value.limit),
  teardown: (value) =>
    hasTexts(value, 'pendingSince') && Array.isArray(value.survivors) && value.survivors.every(isPid),
  scratch: isText,
  session: isText,
  language: isText,
  command: isText,
  state: isText,
};

/** Accepts missing fields and keeps unknown ones. Throws when the text is no record at all. */
export function parseRecord(id: string, text: string): SessionRecord {
  const fields: unknown = JSON.parse(text);
  if (!isRecord(fields)) throw new Error('not a JSON object');
  const sound = Object.entries(fields).filter(
    ([name, value]) => !Object.hasOwn(CHECKS, name) || CHECKS[name]?.(value),
  );
  return {
    ...Object.fromEntries(sound),
    id,
    version: typeof fields.version === 'number' ? fields.version : RECORD_VERSION,
    processes: Array.isArray(fields.processes) ? (fields.processes.filter(isIdentity) as Known[]) : [],
  };
}
