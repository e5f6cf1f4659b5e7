// What the caller must know to weigh an explanation, and what to do when there is none.
import type { Coverage } from '../../history/coverage.js';
import { functionKey, type Recording } from '../../history/recording.js';
import type { Subject, Survey } from '../../history/survey.js';
import { say, toolCall, type Message } from '../../protocol/message.js';
import { RECORDING_BYTES } from '../../protocol/recording.js';
import { clip, nearest, plural } from '../../support/text.js';
import { widerCommand } from './wider-command.js';

const ENOUGH_PASSING = 3;

/** Why there is nothing to explain. */
export function nothingToExplain(survey: Survey, part: string | undefined, exitedWell: boolean): Message {
  const { tests, runner } = survey;
  const ran = tests.filter(({ outcome }) => outcome !== 'skipped');
  if (runner === undefined) {
    const places = exitedWell ? 'the command' : 'the output, the command';
    return say`Nothing was recorded: the recorder saw none of the project's own code run. Check ${places} and cwd, or try ${toolCall('launch')}.`;
  }
  if (tests.length === 0) return `${runner} ran no test. Its output says why.`;
  if (ran.length === 0) return `${runner} skipped every test. Its output says why.`;
  if (part !== undefined) {
    if (tests.some(({ name }) => name.includes(part)))
      return `Every test whose name has "${clip(part, 80)}" was skipped.`;
    const closest = nearest(
      part,
      ran.map(({ name }) => name),
    );
    return say`No test's name has "${clip(part, 80)}". The nearest: ${toolCall('explain', { test: closest })}.`;
  }
  if (!exitedWell) return 'No test failed, but the command did. Its output says why.';
  return say`No test failed, so nothing was recorded. ${toolCall('explain', { test: ran.at(-1)?.name })} records a passing test; repeat looks for a flaky failure.`;
}

/** A test that ends its process has no outcome, so the counts would hide it. */
export function testsCutShort({ processes }: Survey, subject: Subject): Message[] {
  const [first, ...rest] = processes.flatMap(({ current, coversCalls }) =>
    current && !current.failure && current !== subject.test && !coversCalls ? [current.name] : [],
  );
  if (first === undefined) return [];
  const others = rest.length > 0 ? `, nor did ${rest.length} more` : '';
  return [`${clip(first, 100)} never ended${others}. A test whose process exits in it is not counted.`];
}

export function suspectsAreToCome(): Message {
  return say`The suspects come when this run has ended. ${toolCall('control', { action: 'pause' })} ends it now, and explains this failure from what has run.`;
}

export function tooFewPassing(coverage: Coverage, runner: string | undefined, command: string): Message[] {
  const { passed } = coverage.tests;
  if (passed >= ENOUGH_PASSING) return [];
  if (runner === undefined)
    return passed > 0 ? [] : ['With no passing test to compare, the suspects are weak leads.'];
  const wider = widerCommand(command, runner);
  const more =
    wider === undefined
      ? 'A command that runs the neighbouring tests too'
      : toolCall('explain', { command: wider });
  const few = passed === 0 ? 'no passing test' : `only ${plural(passed, 'passing test')}`;
  return [say`With ${few} to compare, the suspects are weak leads. ${more} gives more.`];
}

export function whatWasDropped(recording: Recording): Message[] {
  const { limit, skippedLines, functions } = recording;
  const [most, ...rest] = [...functions.values()]
    .filter(({ skipped }) => skipped > 0)
    .sort((a, b) => b.skipped - a.skipped);
  if (limit === 'bytes') {
    return [
      say`The recording reached its limit of ${RECORDING_BYTES / 2 ** 20} MB, and the later steps are missing. Give a smaller input, or use ${toolCall('launch')} with a breakpoint.`,
    ];
  }
  if (!limit) return [];
  const calls = [most, ...rest].reduce((sum, fn) => sum + (fn?.skipped ?? 0), 0);
  const lost = [
    ...(most ? [`${plural(calls, 'call')} (most of ${most.name}) with all that they called`] : []),
    ...(skippedLines > 0 ? [`${skippedLines} steps of long loops`] : []),
  ];
  const breakpoints = most && [{ function: most.name, trace: true }];
  return [
    say`Past the recorder's limit of steps only a sample was kept${lost.length > 0 ? `, without ${lost.join(' and ')}` : ''}. ${toolCall('launch', breakpoints && { breakpoints })} shows them live; a condition picks some.`,
  ];
}

/** How the run that was recorded step by step differs from the one in which the subject was found. */
export function howRerunDiffered(
  first: { survey: Survey; subject: Subject },
  rerun: { survey: Survey; subject?: Subject },
): Message[] {
  const { subject } = rerun;
  const again = toolCall('explain', { repeat: 10 });
  if (!subject)
    return [
      say`The second run did not reach this test, so no calls were recorded. ${again} records the very run that fails.`,
    ];
  if (first.subject.failure && !subject.failure) {
    return [
      say`It did not fail in the second run, whose calls these are. ${again} records the very run that fails.`,
    ];
  }
  const [before, after] = [first.subject, subject].map(({ failure }) => failure?.stack[0]);
  if (before?.file !== after?.file || before?.line !== after?.line) {
    return [
      say`The first run failed at another line (${before?.line ?? 'unknown'}) than the second, whose calls these are.`,
    ];
  }
  const [earlier, later] = [functionsOf(first.survey, first.subject), functionsOf(rerun.survey, subject)];
  const differing = [...earlier, ...later].filter(([key]) => earlier.has(key) !== later.has(key));
  if (!first.subject.failure || differing.length === 0 || subject.process.coversCalls) return [];
  return [
    `The calls are those of the second run. It failed at the same line, but differed: ${plural(differing.length, 'function')} ran in only one of the two runs, such as ${differing[0]?.[1] ?? ''}.`,
  ];
}

function functionsOf(survey: Survey, subject: Subject): Map<string, string> {
  // The cheap pass does not watch imports.
  const branches = [...survey.branchesOf(subject)].filter(({ fn }) => fn.kind === undefined);
  return new Map(branches.map(({ fn }) => [functionKey(fn), fn.name]));
}
