// From stops in a test runner's functions, or at a test's entry, to what they mean.
import type { Driver, DriverStop, FunctionSite } from '../../../languages/driver.js';
import { entrySite, type TestRunner, type TestSign } from '../../../languages/project-code.js';
import type { ProbeEvent } from '../../../protocol/breakpoints.js';
import type { Functions, ProjectFunction } from './functions.js';

export class Signs {
  /** By probe: what it has recorded for stops that are yet to be looked at. */
  readonly #values = new Map<number, string[][]>();
  /** By `PROBE:HIT`, the test that waits in that call. */
  readonly #waiting = new Map<string, string>();
  readonly #runs = new Map<number, number>();

  constructor(
    readonly runner: TestRunner,
    private readonly onResumed: (test: string) => void,
  ) {}

  async install(driver: Driver, functions: Functions): Promise<void> {
    const sites = this.runner.hooks.map(({ function: name, record, waits }, index): FunctionSite => ({
      key: name,
      place: { kind: 'function', name },
      // A test that goes on must stand still while its breakpoints are set, or it could be over by then.
      probes: [{ id: index + 1, record, trace: waits, stopsAtReturn: waits, stops: true }],
    }));
    await driver.setFunctionSites(sites);
    await functions.watch('stop', [...(this.runner.tests?.keys() ?? [])]);
  }

  onProbe({ id, hits, values, result }: ProbeEvent): void {
    const hook = this.runner.hooks[id - 1];
    const waiter = result && this.#waiting.get(`${id}:${result.hit}`);
    if (waiter !== undefined) this.onResumed(waiter);
    if (!hook || !values) return;
    this.#values.set(id, [...(this.#values.get(id) ?? []), values]);
    const [sign] = hook.waits ? [hook.read(values)].flat() : [];
    if (sign?.kind === 'paused') this.#waiting.set(`${id}:${hits}`, sign.test);
  }

  /** `entered` is the function at whose entry the stop is. */
  read({ sites = [] }: DriverStop, entered: ProjectFunction | undefined): TestSign[] {
    const test = entered && this.runner.tests?.get(entered.index);
    if (entered && test) {
      const hit = (this.#runs.get(entered.index) ?? 0) + 1;
      this.#runs.set(entered.index, hit);
      const place = { kind: 'function', name: entered.name, file: entered.file } as const;
      // A test with parameters runs once for each.
      const name = test.name.endsWith('/') ? `${test.name}${hit - 1}` : test.name;
      return [{ kind: 'ended' }, { kind: 'started', test: name, mark: { place, hit } }];
    }
    return this.runner.hooks.flatMap((hook, index) =>
      sites.includes(hook.function) ? (hook.read(this.#values.get(index + 1)?.shift() ?? []) ?? []) : [],
    );
  }
}

/** The function at whose entry a stop is. */
export function enteredAt({ sites = [] }: DriverStop, functions: Functions): ProjectFunction | undefined {
  const index = sites
    .map((key) => Number(/\d+$/.exec(key)?.[0]))
    .find((each, at) => sites[at] === entrySite(each));
  return index === undefined ? undefined : functions.at(index);
}
