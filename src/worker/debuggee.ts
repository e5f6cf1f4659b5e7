import type { Driver, DriverEvents } from '../languages/driver.js';
import { isKind, messageOf, unsupported, wrongState } from '../protocol/errors.js';
import type { Ending, Params, Sample, Snapshot, StartRequest } from '../protocol/messages.js';
import { ignore } from '../support/async.js';
import { TIMED_OUT, within } from '../support/deadline.js';
import { BreakpointTable } from './breakpoints/table.js';
import { Tally } from './breakpoints/tally.js';
import { Execution, type Arrival } from './execution/execution.js';
import { Fate } from './host/fate.js';
import { WorkerHost } from './host/host.js';
import { Link, Links } from './links.js';
import type { Outbox } from './outbox.js';
import { Inspection } from './report/inspection.js';
import { takeSample } from './report/sampling.js';
import { Snapshots } from './report/snapshot.js';
import { Sources } from './report/sources.js';
import { startTarget } from './start.js';
import type { Handlers, Subject } from './worker.js';

const DETACH_MS = 3000;
const NOT_RELEASED =
  'The debugger did not let go of the attached program in time, and was ended. The program may be stopped, or crash at a breakpoint left in it. Check that it still runs.';
const END_MS = 1000;

/** Wires the parts that debug one program, and takes them down again. */
export class Debuggee implements Subject {
  readonly handlers: Handlers;
  readonly #links = new Links();
  readonly #sources = new Sources();
  readonly #fate: Fate;
  readonly #host: WorkerHost;
  readonly #tally: Tally;
  readonly #table: BreakpointTable;
  readonly #execution: Execution;
  readonly #snapshots: Snapshots;
  readonly #inspection: Inspection;

  constructor(
    private readonly request: StartRequest,
    private readonly outbox: Outbox,
    end: (ending: Ending) => void,
  ) {
    const links = this.#links;
    const note = (text: string): void => outbox.note(text);
    const changed = (): void => outbox.observed(() => this.#table.observations());
    this.#fate = new Fate(links, end, note);
    this.#host = new WorkerHost(request, outbox, this.#fate, (create) => this.#connect(create));
    this.#tally = new Tally(outbox, changed);
    this.#table = new BreakpointTable(links, this.#tally, request.exceptions, changed);
    this.#execution = new Execution({
      links,
      table: this.#table,
      tally: this.#tally,
      note,
      report: (arrival) => this.#report(arrival),
      resumedByItself: () => outbox.event({ event: 'running' }),
    });
    this.#snapshots = new Snapshots(links, this.#sources, () =>
      takeSample(links, this.#execution, this.#sources),
    );
    const inspection = (this.#inspection = new Inspection(links, this.#execution, this.#sources));

    this.handlers = {
      configure: (params) => this.#configure(params).then(() => null),
      resume: (params) => this.#execution.resume(params).then(() => null),
      pause: ({ thread }) => this.#execution.pause(thread).then(() => null),
      snapshot: () => this.#snapshotAgain(),
      sample: () => this.#sample(),
      variables: (params) => inspection.variables(params),
      stack: (params) => inspection.stack(params),
      source: (params) => inspection.source(params),
      memory: (params) => inspection.memory(params),
      disassembly: (params) => inspection.disassembly(params),
      evaluate: (params) => inspection.evaluate(params).finally(() => this.#host.io?.drain()),
      reload: () => this.#reload(),
      input: ({ text, eof }) => {
        if (!this.#host.io)
          throw unsupported('An attached program keeps its own stdin. Launch it to feed it input.');
        this.#host.io.write(text, eof === true);
        return null;
      },
      flush: () => {
        this.#host.io?.drain();
        return null;
      },
    };
  }

  async start(): Promise<void> {
    try {
      await this.#configure(this.request);
      await startTarget(this.request, this.#host);
      if (!this.#execution.current && !this.#fate.signal.aborted) this.outbox.event({ event: 'running' });
    } catch (error) {
      await this.#fate.fail(error);
    }
  }

  async teardown(endAttached: boolean): Promise<void> {
    this.#fate.seal();
    const { target } = this.request;
    const { children, io, disposer } = this.#host;
    const detach = (links: Link[], terminate: boolean, ms: number): Promise<unknown> =>
      within(Promise.all(links.map((link) => link.driver.detach(terminate).catch(ignore))), ms);
    const { ready } = this.#links;
    if (target.kind === 'attach') {
      const confirmed = (await detach(ready, endAttached, DETACH_MS)) !== TIMED_OUT;
      if (!confirmed && !endAttached && target.core === undefined) this.outbox.note(NOT_RELEASED);
    } else {
      // A paused program must not run on, not even to handle a signal.
      const paused = ready.filter((link) => this.#execution.isStopped(link));
      const ending = !this.#fate.ownsProgram ? ready : target.keepChildren ? [] : paused;
      if (paused.length > 0) io?.mute();
      await Promise.all([
        children.end('program', paused.length > 0 ? 'forced' : 'polite'),
        detach(ending, true, END_MS),
      ]);
      if (target.keepChildren) await detach(this.#links.ready, false, END_MS);
    }
    await children.end('adapter', 'forced');
    if ((await io?.finish()) === false)
      this.outbox.note('The rest of the pipeline did not finish, so output may be missing.');
    await Promise.all([children.end('helper', 'forced'), disposer.dispose()]);
  }

  async #connect(create: (events: DriverEvents) => Driver): Promise<void> {
    const link = new Link((self) => create(this.#eventsOf(self)));
    this.#links.add(link);
    await link.driver.open(() => {
      if (link.phase === 'new') link.phase = 'configuring';
      this.#links.everOpened = true;
      return this.#table.apply(link);
    });
    if (link.phase === 'configuring') link.phase = 'open';
  }

  #eventsOf(link: Link): DriverEvents {
    return {
      stopped: (stop) => {
        if (!this.#fate.signal.aborted) this.#execution.stopped(link, stop);
      },
      probes: (events) => events.forEach((event) => this.#tally.add(link, event)),
      bound: (key, binding) => this.#table.bind(key, binding),
      loaded: (file) => this.#table.markLoaded(file),
      closed: () => {
        this.#links.remove(link);
        this.#execution.linkClosed(link);
        if (this.#links.size === 0) void this.#fate.lastLinkClosed();
      },
    };
  }

  async #configure({ breakpoints, exceptions, show }: Params<'configure'>): Promise<void> {
    if (show) this.#snapshots.show = show;
    if (!breakpoints && !exceptions) return;
    for (const { place } of breakpoints ?? []) if (place.kind === 'line') this.#sources.remember(place.file);
    const here = this.#execution.current && (await this.#inspection.locate({}).catch(ignore));
    await this.#table.update(
      { breakpoints, exceptions },
      here && { link: here.halt.link, frame: here.frame },
    );
  }

  async #report(arrival: Arrival): Promise<void> {
    try {
      const snapshot = await this.#snapshots.take(arrival);
      const { halt } = arrival;
      if (this.#table.sites.some(({ place }) => place.kind === 'data')) {
        await this.#table.apply(halt.link, await halt.frameAt(snapshot.stop.frame));
      }
      this.#host.io?.drain();
      if (!this.#fate.signal.aborted) this.outbox.event({ event: 'stopped', snapshot });
    } catch (error) {
      // A process that died has its own report coming.
      if (!isKind(error, 'died')) throw error;
      this.outbox.log.debug(`a stop was lost with its process: ${messageOf(error)}`);
    }
  }

  #snapshotAgain(): Promise<Snapshot> {
    const { current } = this.#execution;
    if (!current) throw wrongState('The program is running. Pause it first.');
    return this.#snapshots.take({ ...current, note: undefined, path: undefined });
  }

  async #sample(): Promise<Sample> {
    // Before the sample's own pause can disturb a blocked read.
    const waiting = !this.#execution.current && this.#host.io?.awaitsInput === true;
    const sample = await this.#execution.exclusively(() =>
      takeSample(this.#links, this.#execution, this.#sources),
    );
    const notes = [...(sample.notes ?? [])];
    if (waiting)
      notes.push('The program waits for input. Send it with output {input: "…"}, or end it with eof.');
    if (!this.#links.everOpened) notes.push('No process of this language has connected to the debugger yet.');
    this.#host.io?.drain();
    return { ...sample, notes };
  }

  async #reload(): Promise<string[]> {
    const drivers = this.#links.ready.map((link) => link.driver).filter((driver) => 'reload' in driver);
    if (drivers.length === 0) {
      throw unsupported(
        'This language cannot load edits into a running program. Use control {action: "restart"}.',
      );
    }
    const names = await Promise.all(drivers.map(async (driver) => (await driver.reload?.()) ?? []));
    this.#sources.reloaded();
    this.#execution.current?.halt.forgetFrames();
    return [...new Set(names.flat())];
  }
}
