// No test runner has an interface for stopping its clock. So these breakpoints in their code, which never show, keep a
// stop from counting as a test's time. Test events come from ../runners; this also says when either kind of hook missed.
import type { Runner } from '../runners/index.js';
import { readManifest } from '../runners/observe.js';
import type { Emit } from './events.js';
import type { Script } from './script.js';
import type { SharedBreakpoints } from './shared-breakpoints.js';

interface Hook {
  /** The statement to run before. */
  at: RegExp;
  /** `$` is the agent, and `$1` the pattern's group. True pauses. */
  run: string;
}

interface RunnerCode {
  name: Runner['name'];
  url: RegExp;
  /** Where it starts a test's timer. */
  timer: Hook;
  others: Hook[];
}

const RUNNERS: RunnerCode[] = [
  {
    name: 'node:test',
    url: /^node:internal\/test_runner\/test$/,
    timer: { at: /timer\.unref\(\)/g, run: '$.clock.extend(timer)' },
    others: [],
  },
  {
    name: 'vitest',
    url: /[\\/](@vitest[\\/]runner[\\/]dist[\\/](index|chunk-[\w-]+)|vitest[\\/]dist[\\/]chunks[\\/]run\.[\w-]+)\.js$/,
    timer: { at: /((?:this\.)?timer)\.unref\?\.\(\)/g, run: '$.clock.extend($1)' },
    others: [
      { at: /return now(?:\$\d)?\(\) >= this\.endTime/g, run: 'void (this.endTime += $.clock.stoppedMs)' },
      { at: /if \(now(?:\$\d)?\(\) - startTime >= timeout\)/g, run: 'void (timeout += $.clock.stoppedMs)' },
      // Vitest before 4.1 gives no events, and its failing tests are to stop all the same.
      { at: /failTask\(test\.result, (\w+)/g, run: '$.tests.unheard && !test.fails && $.testFailed($1)' },
      { at: /failTask\(suite\.result, (\w+)/g, run: '$.tests.unheard && $.testFailed($1)' },
    ],
  },
  {
    name: 'jest',
    url: /[\\/]jest-circus[\\/]build[\\/](utils|jestAdapterInit)\.js$/,
    timer: {
      at: /(?<=_makeTimeoutMessage\(timeout, isHook[^;]*;\s+(?:\/\/.*\s+)*)\w/g,
      run: '$.clock.extend(timeoutID)',
    },
    others: [],
  },
  {
    name: 'ava',
    url: /[\\/]ava[\\/]lib[\\/](test|api)\.js$/,
    timer: { at: /this\.notifyTimeoutUpdate\(ms\)/g, run: '$.clock.extend(this.timeoutTimer)' },
    // Its main thread, which a stop does not hold, ends a run that is silent for 10 s. Under its own debugger it does not.
    others: [{ at: /if \(apiOptions\.timeout &&/g, run: 'void (apiOptions.timeout = undefined)' }],
  },
  {
    name: 'mocha',
    url: /[\\/]mocha[\\/]lib[\\/]runnable\.c?js$/,
    timer: { at: /(?<=this\.timer = setTimeout\([^]*?\}, ms\);\s+)\}/g, run: '$.clock.extend(this.timer)' },
    others: [{ at: /self\.duration = new Date\(\) - start/g, run: 'void (ms &&= ms + $.clock.stoppedMs)' }],
  },
];

export const RUNNER_URLS = RUNNERS.map(({ url }) => url.source);

/** The files that only a thread which runs tests loads, with the package's folder and name. */
const RUNS_TESTS =
  /^(.*[\\/]node_modules[\\/](jest(?=-circus)|mocha(?=[\\/].*runner)|tape|ava(?=[\\/]lib[\\/]worker[\\/]main)|vitest(?=[\\/]dist[\\/]workers))(?:-circus)?)[\\/]/;

export class RunnerHooks {
  /** The runners that the agent has heard from, for good or ill. */
  readonly #announced = new Map<string, Runner>();
  /** The folders of the runners whose code has loaded. */
  readonly #loaded = new Map<string, string>();
  readonly #timed = new Set<string>(['tape']);
  #sawUserCode = false;

  constructor(
    private readonly shared: SharedBreakpoints,
    private readonly agent: string,
    private readonly emit: Emit,
  ) {}

  get runsTests(): boolean {
    return this.#announced.size > 0;
  }

  announced(runner: Runner, tookHold: boolean): void {
    this.#announced.set(runner.name, runner);
    if (!tookHold) this.#missedEvents(runner.name, runner.version);
  }

  noticed(script: Script): void {
    this.#sawUserCode ||= script.user;
    if (!RUNS_TESTS.test(script.url)) return;
    const [, folder, name] = RUNS_TESTS.exec(script.file ?? '') ?? [];
    if (folder && name) this.#loaded.set(name, folder);
  }

  async hook(script: Script): Promise<void> {
    const runner = RUNNERS.find(({ url }) => url.test(script.url));
    if (!runner) return;
    const text = await script.text();
    if (text.source.search(runner.timer.at) >= 0) this.#timed.add(runner.name);
    const placed = [runner.timer, ...runner.others].flatMap((hook) =>
      [...text.source.matchAll(hook.at)].map((match) => {
        const condition = hook.run.replaceAll('$.', `${this.agent}.`).replaceAll('$1', match[1] ?? '');
        return this.shared.add(hook, { ...text.position(match.index), scriptId: script.id }, condition);
      }),
    );
    await Promise.all(placed);
  }

  /** At a stop, and at the thread's end. A runner's clock matters only at a stop. */
  reportMisses(stopped: boolean): void {
    for (const [name, folder] of this.#sawUserCode ? this.#loaded : []) {
      if (!this.#announced.has(name)) this.#missedEvents(name, readManifest(folder).version);
    }
    for (const { name, version } of stopped ? this.#announced.values() : []) {
      if (this.#timed.has(name) || (!this.#loaded.has(name) && name !== 'node:test')) continue;
      this.emit('hookMissed', {
        tool: name,
        version,
        consequence: "time spent stopped counts towards a test's timeout",
      });
    }
  }

  #missedEvents(tool: string, version: string | undefined): void {
    this.emit('hookMissed', {
      tool,
      version,
      consequence: 'failing tests may not stop, and `test` matches none',
    });
  }
}
