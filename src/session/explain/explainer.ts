import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Enclosure } from '../../containment/enclosure.js';
import { Coverage, type Counts } from '../../history/coverage.js';
import { conclude, type Findings } from '../../history/findings.js';
import { withParents, type TestRun } from '../../history/process-survey.js';
import { Recording } from '../../history/recording.js';
import type { Subject } from '../../history/survey.js';
import type { Message } from '../../protocol/message.js';
import {
  RECORDING_BYTES,
  type Detail,
  type RecordingOrder,
  type UncommittedChanges,
} from '../../protocol/recording.js';
import { ignore, Sequence } from '../../support/async.js';
import { clip } from '../../support/text.js';
import type { Outcome } from '../phase.js';
import type { ExplainPlan } from '../plan.js';
import type { RunControl, Series } from '../series.js';
import {
  howRerunDiffered,
  nothingToExplain,
  suspectsAreToCome,
  testsCutShort,
  tooFewPassing,
  whatWasDropped,
} from './caveats.js';
import { RunFiles } from './run-files.js';
import { keepSources } from './sources.js';

const WATCH_MS = 250;

export interface Explained {
  findings?: Findings;
  /** The test that holds the subject, by which a live run finds it again. */
  outermostTest?: string;
  tests?: Counts;
  countsSubtests?: boolean;
  /** The command was run once more, to record the subject. */
  rerun: boolean;
  notes: Message[];
}

interface Run {
  files: RunFiles;
  detail: Detail;
  outcome?: Outcome;
  /** We ended it: for this test, which seemed to hang, or because the caller said so. */
  endedFor?: TestRun | 'caller';
}

/**
 * The runs of one `explain`. The main run finds the subject and what passing tests run; with `repeat` there
 * are several. Where it did not record the subject's steps, a rerun does.
 */
export class Explainer implements Series {
  /** The latest, which is final once it is no longer `active`. */
  #result: Explained = { rerun: false, notes: [] };
  #active = true;
  /** Reading must not meet the removal of a run's files. */
  readonly #turns = new Sequence();
  readonly #coverage = new Coverage();
  readonly #notes: Message[] = [];
  #enclosure: Enclosure | undefined;
  #detail: Detail;
  #started = 0;
  #repeats = 1;
  #main: Run | undefined;
  #passing: Run | undefined;
  #rerun: Run | 'next' | undefined;
  #control: RunControl | undefined;
  #watch: NodeJS.Timeout | undefined;

  constructor(
    private readonly options: ExplainPlan & { command: string },
    private readonly enclose: () => Enclosure,
  ) {
    const { test, repeat = 1 } = options;
    // A flaky failure must be recorded when it happens, since a rerun may pass.
    this.#detail = test !== undefined || repeat > 1 ? { kind: 'tests', part: test ?? '' } : { kind: 'none' };
  }

  get runs(): number | undefined {
    return this.options.repeat === undefined ? undefined : this.#repeats;
  }

  get active(): boolean {
    return this.#active;
  }

  get hasRecording(): boolean {
    return this.#active || (this.#result.findings?.recording.calls.length ?? 0) > 0;
  }

  get keptBytes(): number {
    return this.#result.findings?.recording.bytes ?? 0;
  }

  get rerunning(): boolean {
    return this.#rerun !== undefined;
  }

  get #current(): Run | undefined {
    return typeof this.#rerun === 'object' ? this.#rerun : this.#main;
  }

  begin(control: RunControl): RecordingOrder {
    // An enclosure with no process in it: the guardian deletes its folder should the server die.
    const { scratch } = (this.#enclosure ??= this.enclose());
    const folder = path.join(scratch, String(++this.#started));
    const kept = [this.#passing, this.rerunning ? this.#main : undefined];
    const used = kept.reduce((sum, run) => sum + (run?.files.bytes ?? 0), 0);
    const run = {
      files: new RunFiles(folder, this.rerunning ? new Coverage() : this.#coverage),
      detail: this.#detail,
    };
    if (this.rerunning) this.#rerun = run;
    else this.#main = run;
    this.#control = control;
    clearInterval(this.#watch);
    this.#watch = setInterval(() => void this.#endIfDue(run).catch(ignore), WATCH_MS);
    const changesFile = this.#started === 1 ? this.#changesFile : undefined;
    // With repeats, there must be room for a passing run beside the failing one.
    const bytes = this.runs === undefined || this.rerunning ? RECORDING_BYTES - used : RECORDING_BYTES / 2;
    return { folder, detail: run.detail, bytes, changesFile };
  }

  /** Ends the current run, and with it the recording. */
  interrupt(): void {
    const run = this.#current;
    if (run && !run.outcome) run.endedFor = 'caller';
    this.#control?.endProgram();
  }

  next(outcome: Outcome): Promise<Outcome | 'again'> {
    clearInterval(this.#watch);
    return this.#turns.run(() => this.#next(outcome));
  }

  /** What the runs so far say. */
  explain(): Promise<Explained> {
    return this.#turns.run(async () => {
      try {
        if (this.#active) this.#result = await this.#explain();
      } catch (error) {
        // A close deletes the files under a reader.
        if (this.#active) throw error;
      }
      return this.#result;
    });
  }

  async #next(outcome: Outcome): Promise<Outcome | 'again'> {
    const run = this.#current;
    const main = this.#main;
    if (!run || !main) return outcome;
    run.outcome = outcome;
    await run.files.update();
    if (run === main && outcome.state === 'exited' && this.#planAnother(main)) return 'again';
    this.#result = await this.#explain();
    this.dispose();
    return main.outcome?.state === 'exited' && outcome.state === 'exited'
      ? { ...main.outcome, elapsedMs: outcome.elapsedMs + (run === main ? 0 : main.outcome.elapsedMs) }
      : outcome;
  }

  dispose(): void {
    clearInterval(this.#watch);
    this.#active = false;
    this.#enclosure?.release();
    this.#main = this.#passing = this.#rerun = this.#control = undefined;
  }

  async #explain(): Promise<Explained> {
    const main = this.#main;
    const run = this.#current;
    if (!main || !run) return this.#result;
    await run.files.update();
    const { survey } = main.files;
    const subject = this.#subjectOf(main);
    const notes = [
      ...this.#notes,
      ...[main, run].flatMap(({ files }) => files.survey.processes.flatMap((each) => each.notes)),
    ];
    if (run.endedFor === 'caller') notes.push('The program was ended there, as a recording cannot pause.');
    if (run.files.damaged > 0)
      notes.push('Parts of the recording could not be read, so steps may be missing.');
    const summary = {
      tests: survey.runner === undefined ? undefined : survey.counts,
      countsSubtests: survey.countsSubtests,
      rerun: run !== main,
      notes,
    };
    if (!subject) {
      if (main.outcome?.state === 'exited')
        notes.push(nothingToExplain(survey, this.options.test, exitedWell(main)));
      return summary;
    }

    const recorded = run === main ? subject : findAgain(subject, run);
    const recording = recorded ? await run.files.load(recorded) : new Recording();
    const failure = recorded?.failure ?? subject.failure;
    await keepSources(recording, failure);
    if (run !== main && run.outcome && !run.endedFor) {
      notes.push(...howRerunDiffered({ survey, subject }, { survey: run.files.survey, subject: recorded }));
    }
    if (main.outcome && !main.endedFor) notes.push(...testsCutShort(survey, subject));
    notes.push(...whatWasDropped(recording));
    const wasMeasured = !subject.process.coversCalls || subject.test?.branches.size !== 0;
    const branches =
      !wasMeasured && failure && recorded && run !== main && run.outcome
        ? this.#coverage.adopt(run.files.survey.branchesOf(recorded))
        : survey.branchesOf(subject);
    // Tests are counted when their run ends, and no function can be ranked before that.
    const isTooEarly = failure !== undefined && !main.outcome;
    if (isTooEarly) notes.push(suspectsAreToCome());
    const findings = conclude({
      recording,
      passing: failure && (await this.#loadPassing(subject)),
      test: subject.test?.name,
      failure,
      unfinished: isUnfinished(recorded ?? subject, run),
      coverage: this.#coverage,
      branches: isTooEarly ? new Set() : branches,
      changes: existsSync(this.#changesFile)
        ? (JSON.parse(readFileSync(this.#changesFile, 'utf8')) as UncommittedChanges)
        : {},
    });
    if (findings.suspects.length > 0)
      notes.push(...tooFewPassing(this.#coverage, survey.runner, this.options.command));
    return { ...summary, findings, outermostTest: subject.test && outermost(subject.test).name };
  }

  get #changesFile(): string {
    return path.join(this.#enclosure?.scratch ?? '', 'changes.json');
  }

  #subjectOf(run: Run): Subject | undefined {
    return run.files.survey.subject(this.options.test, exitedWell(run));
  }

  /** Decides whether another run follows the main one, and what it records. */
  #planAnother(main: Run): boolean {
    const subject = this.#subjectOf(main);
    const { endedFor } = main;
    if (typeof endedFor === 'object' && !subject?.failure && main.detail.kind === 'none') {
      this.#notes.push(
        `${clip(endedFor.name, 100)} seemed to hang, so the command was started again to record it.`,
      );
      this.#detail = { kind: 'tests', part: endedFor.name };
      main.files.remove();
      // Until the next run begins, there are no files to read.
      this.#main = undefined;
      this.#result = { rerun: false, notes: [...this.#notes] };
      return true;
    }
    if (typeof endedFor === 'object')
      this.#notes.push(`The run was ended in ${clip(endedFor.name, 100)}, which seemed to hang.`);
    const failed = subject?.failure !== undefined || (!exitedWell(main) && this.options.test === undefined);
    main.files.survey.count(!failed);
    const hasRun =
      subject !== undefined || (this.options.test === undefined && main.files.survey.tests.length > 0);
    if (!failed && !endedFor && hasRun && this.#repeats < (this.options.repeat ?? 1)) {
      this.#passing?.files.remove();
      this.#passing = main;
      this.#repeats++;
      return true;
    }
    if (!subject || isRecorded(subject, main) || (endedFor === 'caller' && !subject.failure)) return false;
    this.#detail = detailFor(subject);
    this.#rerun = 'next';
    return true;
  }

  async #loadPassing(subject: Subject): Promise<Recording | undefined> {
    const passing = this.#passing;
    const same = passing && findAgain(subject, passing);
    return same && !same.test?.limited ? passing.files.load(same) : undefined;
  }

  async #endIfDue(run: Run): Promise<void> {
    await run.files.update();
    const { survey } = run.files;
    const subject = this.#subjectOf(run);
    // The caller has asked for an end, so the rerun goes no further than its test.
    if (run !== this.#main && this.#main?.endedFor === 'caller' && subject?.test?.endedAt !== undefined) {
      if (!run.outcome && !run.endedFor) this.interrupt();
      return;
    }
    // A slow test may stand before the one that is wanted.
    const waitingForSubject = run.detail.kind !== 'none' && subject?.test?.endedAt === undefined;
    const stuck = survey.processes
      .map(({ current }) => current)
      .find(
        (test) => test && Date.now() - test.startedAt > this.options.stuckMs && !isCovered(test, run.detail),
      );
    if (!stuck || waitingForSubject || run.outcome || run.endedFor) return;
    run.endedFor = stuck;
    this.#control?.endProgram();
  }
}

function exitedWell({ outcome }: Run): boolean {
  return outcome?.state === 'exited' && outcome.exit.code === 0;
}

function outermost(test: TestRun): TestRun {
  return withParents(test).at(-1) ?? test;
}

function detailFor({ test, failure }: Subject): Detail {
  if (!test) return { kind: 'all' };
  const { name, file } = outermost(test);
  const parents = withParents(test)
    .slice(1)
    .map((each) => each.name);
  return { kind: 'test', test: name, file, subject: { test: test.name, parents, failure } };
}

function isCovered(test: TestRun, detail: Detail): boolean {
  const { name } = outermost(test);
  if (detail.kind === 'test') return name === detail.test;
  return detail.kind === 'all' || (detail.kind === 'tests' && name.includes(detail.part));
}

/** Whether the run holds the subject's steps. */
function isRecorded({ process, test }: Subject, { detail }: Run): boolean {
  return test ? isCovered(test, detail) && !test.limited : process.runner === undefined;
}

function isUnfinished({ process, test }: Subject, { outcome, endedFor }: Run): boolean {
  if (test) return test.endedAt === undefined;
  return !outcome || endedFor !== undefined || !process.complete;
}

/** The same test, or the run itself, in another run. */
function findAgain({ test }: Subject, run: Run): Subject | undefined {
  const { survey } = run.files;
  if (!test) return survey.subject(undefined, exitedWell(run));
  const same = survey.tests.filter(({ name, file }) => name === test.name && file === test.file);
  const found =
    same.find(({ failure }) => failure) ?? same.find(({ outcome }) => outcome !== 'skipped') ?? same[0];
  return found && { process: found.process, test: found, failure: found.failure ?? found.process.failure };
}
