// A long loop runs on at full speed. Breakpoints on the lines below it take its call up again.
import type { Driver, DriverStop, LineSite } from '../../../languages/driver.js';
import type { OpenCall } from './call.js';

const MOST_LINES = 20;
const SITE = 'loop exit';

export class LoopExits {
  #call: OpenCall | undefined;
  /** As `CALL:LINES LEFT`. A debugger may move a breakpoint into the loop, so the same ones are not set twice. */
  readonly #tried = new Set<string>();

  constructor(private readonly driver: Driver) {}

  /** A driver has one set of breakpoints for a file, so this serves one call at a time. */
  async watch(call: OpenCall): Promise<void> {
    if (this.#call) return;
    const { file } = call.fn;
    const sites = call.ahead.slice(0, MOST_LINES).map(({ line }): LineSite => ({
      key: `${SITE} ${line}`,
      place: { kind: 'line', file, line },
      probes: [{ id: -line, stops: true }],
    }));
    if (sites.length === 0 || this.#tried.has(`${call.id}:${sites.length}`)) return;
    this.#tried.add(`${call.id}:${sites.length}`);
    this.#call = call;
    await this.driver.setLineSites(file, sites);
  }

  /** Whether this stop is at such a breakpoint, and in the call that waited for it. That call is then stepped again. */
  async reached({ reason, sites }: DriverStop, current: OpenCall | undefined): Promise<boolean> {
    const call = this.#call;
    if (!call || reason !== 'breakpoint' || sites?.every((key) => !key.startsWith(SITE))) return false;
    await this.clear();
    call.skipping &&= call !== current;
    return call === current;
  }

  async clear(call = this.#call): Promise<void> {
    if (!call || call !== this.#call) return;
    this.#call = undefined;
    await this.driver.setLineSites(call.fn.file, []);
  }
}
