// Runs one bug plainly and under `explain`, and scores the first reply.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import type { Explanation } from '../../src/protocol/history.js';
import type { RecordedEvent, RecordedFunction } from '../../src/protocol/recording.js';
import type { Bug } from './bugs.js';
import type { Project } from './prepare.js';
import { PATIENCE_MS, type Server } from './server.js';

export const SUSPECTS = 5;

export interface Result {
  bug: Bug;
  text: string;
  /** The reply has a call of the faulty function, with its arguments and result. */
  shown: boolean;
  /** Its place among the suspects, from 1. */
  rank?: number;
  /** The project's functions that the failing test ran, and how many of those the reply has. */
  candidates: number;
  shownCandidates: number;
  plainMs?: number;
  explainMs: number;
  historyMs: number[];
}

/** Every command here is meant to fail. */
export function runPlainly({ cwd, command }: Project): void {
  const PATH = [path.join(cwd, '.venv/bin'), process.env.PATH].join(path.delimiter);
  const options = { cwd, env: { ...process.env, PATH }, stdio: 'ignore', timeout: PATIENCE_MS } as const;
  if (spawnSync('sh', ['-c', command], options).status === 0) throw new Error('It passes with the bug in.');
}

/** The second of two runs, since the first fills the caches that `explain` then has too. */
export function timePlainRun(project: Project): number {
  runPlainly(project);
  const began = performance.now();
  runPlainly(project);
  return performance.now() - began;
}

export async function measure(bug: Bug, project: Project, server: Server, timed: boolean): Promise<Result> {
  const plainMs = timed ? timePlainRun(project) : undefined;
  const [reply, recordings] = await server.withRecordings(() =>
    server.call<Explanation>('explain', { ...project, timeout_ms: PATIENCE_MS }),
  );
  const { session, calls, suspects = [] } = reply.data;
  try {
    const inFile = (file: string): string => path.resolve(project.cwd, file);
    const isFaulty = (found: { function: string; file: string; line: number }): boolean =>
      inFile(found.file) === inFile(bug.file) &&
      found.line >= bug.lines[0] &&
      found.line <= bug.lines[1] &&
      hasItsName(
        bug,
        found.function,
        calls.some(({ function: name, line }) => name === found.function && line === bug.lines[0]),
      );
    const candidates = functionsRun(recordings);
    const shown = new Set(calls.map(({ file, line }) => `${inFile(file)}:${line}`));
    const rank = suspects.slice(0, SUSPECTS).findIndex(isFaulty) + 1;
    return {
      bug,
      text: reply.text,
      shown: calls.some(isFaulty),
      rank: rank || undefined,
      candidates: candidates.size,
      shownCandidates: [...candidates].filter((place) => shown.has(place)).length,
      plainMs,
      explainMs: reply.ms,
      historyMs: timed ? await timeHistory(server, reply.data) : [],
    };
  } finally {
    await server.call('close', { session });
  }
}

/** A function inside the faulty one does not count. One without a name of its own is known by its first line. */
function hasItsName(bug: Bug, name: string, startsThere: boolean): boolean {
  return startsThere || name.split(/\.|::|#|->/).at(-1) === bug.function;
}

/** As `FILE:LINE`: those outside test files that ran in the recorded test, up to its first failure. */
function functionsRun(recordings: string[]): Set<string> {
  const places = new Set<string>();
  for (const text of recordings) {
    const functions = new Map<number, RecordedFunction>();
    let depth = 0;
    for (const [line] of text.matchAll(/^\["(?:function|test|call)",.*$/gm)) {
      const event: RecordedEvent = JSON.parse(line);
      if (event[0] === 'function') functions.set(event[1], event[2]);
      if (event[0] === 'test') {
        if (event[1].kind === 'checked' && event[1].failure) break;
        depth += { started: 1, checked: 0, ended: -1 }[event[1].kind];
      }
      const called = event[0] === 'call' && depth > 0 ? functions.get(event[2]) : undefined;
      if (called && !called.test && !called.kind) places.add(`${called.file}:${called.line}`);
    }
  }
  return places;
}

/** One query of each kind, about a call that the reply shows. */
async function timeHistory(server: Server, { session, calls }: Explanation): Promise<number[]> {
  const subject = calls.findLast((call) => Object.keys(call.arguments).length > 0 && call.exitLine);
  if (!subject) return [];
  const [[name, value] = []] = Object.entries(subject.arguments).reverse();
  const queries = [
    {},
    { call: subject.call },
    { function: subject.function },
    { line: `${subject.file}:${subject.exitLine}` },
    { call: subject.call, origin: name },
    { grep: /\w+/.exec(value ?? '')?.[0] ?? 'a' },
  ];
  const times = [];
  for (const query of queries) times.push((await server.call('history', { session, ...query })).ms);
  return times;
}
