// `breakwater doctor`: a language is ready only if a real launch stopped at its breakpoint.
import { exec } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { readRecords } from '../containment/leftovers.js';
import type { Language, SelfTest } from '../languages/language.js';
import { allLanguages } from '../languages/registry.js';
import { withUsualPath } from '../languages/shared/executables.js';
import { isWindows } from '../platform/name.js';
import { badInput, messageOf } from '../protocol/errors.js';
import type { Environment } from '../protocol/messages.js';
import { renderReport } from '../render/report.js';
import { sanitise } from '../render/sanitise.js';
import { sentence } from '../render/text.js';
import { isSettled, type Phase } from '../session/phase.js';
import { planLaunch } from '../session/plan.js';
import { takeReport } from '../session/report.js';
import type { App } from './app.js';

/** A first launch may have to download and build a debugger. */
const LAUNCH_MS = 600_000;
const VERSION_MS = 20_000;

interface LanguageFinding {
  language: string;
  title: string;
  ready: boolean;
  versions: string[];
  problem?: string;
  /** The command that fixes it. */
  fix?: string;
}

interface Findings {
  languages: LanguageFinding[];
  /** Processes of dead servers. */
  leftovers: { session?: string; pids: number[] }[];
  teardowns: { session?: string; server?: number; pending_since: string; survivors: number[] }[];
  problems: string[];
}

/** Fails if a language that was named is not ready, or if none is. */
export async function runDoctor(app: App, wanted: string[], json: boolean): Promise<number> {
  const say = (text: string): Promise<unknown> =>
    new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));
  const findings: Findings = { languages: [], ...(await leftBehind(app)), problems: [] };
  const all = await allLanguages(app.settings.adaptersFile, (error) =>
    findings.problems.push(messageOf(error)),
  );
  const named = wanted.map((word) => {
    const found = all.find(({ name, aliases }) => name === word || aliases.includes(word));
    if (!found)
      throw badInput(`There is no language "${word}". Use one of ${all.map(({ name }) => name).join(', ')}.`);
    return found;
  });

  for (const language of named.length > 0 ? new Set(named) : all) {
    for (const test of language.selfTests()) {
      const finding = sanitise(await check(app, language, test), app.mcp.masking);
      findings.languages.push(finding);
      if (!json) await say(describeLanguage(finding));
    }
  }
  await say(json ? JSON.stringify(findings, undefined, 2) : describeRest(findings));
  const ready = findings.languages.filter((finding) => finding.ready);
  return ready.length > 0 && named.every(({ name }) => ready.some(({ language }) => language === name))
    ? 0
    : 1;
}

async function check(
  app: App,
  { name: language, needsUnix }: Language,
  test: SelfTest,
): Promise<LanguageFinding> {
  const folder = mkdtempSync(path.join(os.tmpdir(), 'breakwater-doctor-'));
  try {
    for (const [name, text] of Object.entries(test.files)) {
      mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
      writeFileSync(path.join(folder, name), text);
    }
    const [problem, ...versions] = await Promise.all([
      tryLaunch(app, language, test, folder),
      ...test.versions.map((line) => versionOf(line, folder)),
    ]);
    const found = {
      language,
      title: test.title,
      versions: versions.filter((version) => version !== undefined),
    };
    if (problem === undefined) return { ...found, ready: true };
    const isInstallable = !(needsUnix && isWindows);
    return { ...found, ready: false, problem, ...(isInstallable && { fix: test.install }) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Returns what went wrong, if anything did. */
async function tryLaunch(
  app: App,
  language: string,
  { command, file, line, title }: SelfTest,
  base: string,
): Promise<string | undefined> {
  const session = await app.registry.open(
    { sessionless: false },
    await planLaunch({ base, command, language, breakpoints: [{ file, line }] }),
  );
  const end = Date.now() + LAUNCH_MS;
  for (let seen: Phase = session.phase; !isSettled(seen); seen = session.phase) {
    if (seen.state === 'starting' && seen.progress) process.stderr.write(`${title}: ${seen.progress}\n`);
    if (!(await session.until((phase) => phase !== seen, end - Date.now()))) break;
  }
  const view = takeReport(session);
  const { survivors } = await app.registry.discard(session);
  const { stop, reason, output = '' } = view.report;
  if (stop?.reason !== 'breakpoint' || stop.line !== line)
    return reason === undefined
      ? renderReport(view)
      : `${reason}\n${reason.includes(output.trim()) ? '' : output}`.trim();
  return survivors.length === 0
    ? undefined
    : 'It stopped as it should, but its processes could not all be ended.';
}

function versionOf(line: string, cwd: string): Promise<string | undefined> {
  const env = withUsualPath(process.env as Environment);
  return new Promise((resolve) => {
    exec(line, { cwd, env, timeout: VERSION_MS }, (error, stdout, stderr) =>
      resolve(error ? undefined : (stdout.trim() || stderr.trim()).split('\n')[0]),
    );
  });
}

async function leftBehind({ settings, log }: App): Promise<Pick<Findings, 'leftovers' | 'teardowns'>> {
  const records = await readRecords(settings.stateDir, log);
  return {
    leftovers: records
      .filter(({ leftovers }) => leftovers.length > 0)
      .map(({ record, leftovers }) => ({ session: record.session, pids: leftovers.map(({ pid }) => pid) })),
    teardowns: records.flatMap(({ record: { session, server, teardown } }) =>
      teardown
        ? {
            session,
            server: server?.pid,
            pending_since: teardown.pendingSince,
            survivors: teardown.survivors,
          }
        : [],
    ),
  };
}

function describeLanguage({ title, ready, versions, problem = '', fix = '' }: LanguageFinding): string {
  const head = `${title}: ${ready ? 'ready' : 'not ready'}${versions.length > 0 ? ` (${versions.join('; ')})` : ''}`;
  return ready
    ? head
    : [
        head,
        ...sentence(problem).map((line) => `  ${line}`),
        ...(problem.includes(fix) ? [] : [`  To install it: ${fix}`]),
      ].join('\n');
}

function describeRest({ leftovers, teardowns, problems }: Findings): string {
  const lines = [
    ...leftovers.map(
      ({ session = '?', pids }) =>
        `leftovers of a dead server (${session}), which every start ends: ${pids.join(', ')}`,
    ),
    ...teardowns.map(
      (each) =>
        `teardown of ${each.session ?? '?'} pending since ${each.pending_since}; survivors: ${each.survivors.join(', ')}`,
    ),
  ];
  return [...(lines.length > 0 ? lines : ['No leftovers, and no pending teardowns.']), ...problems].join(
    '\n',
  );
}
