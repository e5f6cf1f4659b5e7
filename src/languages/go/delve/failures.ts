// What counts as an exception in Go: panics, the runtime's fatal errors, and failed tests.
import type { ExceptionMode } from '../../../protocol/breakpoints.js';
import { ignore } from '../../../support/async.js';
import type { DriverException } from '../../driver.js';
import type { Host } from '../../language.js';
import { format } from '../values/format.js';
import { field, inner } from '../values/parts.js';
import { CURRENT, Kind, ONE_LINE, type StackFrame, type State, type Thread, type Value } from './api.js';
import type { DelveClient } from './client.js';
import { addressesOf, type Places } from './places.js';
import type { Pass, BreakpointHandler, SharedBreakpoints, StopDecision } from './shared-breakpoints.js';
import { testFailure, WHOLE_TEXT } from './tests.js';

const CRASH_BREAKPOINTS = ['unrecovered-panic', 'runtime-fatal-throw'];
const CRASH_FRAMES = 20;
const MESSAGE = { ...ONE_LINE, MaxStringLen: WHOLE_TEXT.MaxStringLen };
const MAX_CAUSES = 5;
const TESTING = 'testing.(*common).';

function nameOf(frame: StackFrame | undefined): string {
  return frame?.function?.name ?? '';
}

/** t.Error and t.Fatal log their message first. t.Log does too, and is no failure. */
function onTestLog({ stack }: Pass): StopDecision {
  return /\)\.(Error|Fatal)f?$/.test(nameOf(stack[1])) ? { reason: 'exception' } : undefined;
}

/** A bare t.Fail or t.FailNow, unless it only follows up on a failure that was reported. */
function onTestFail({ stack, values }: Pass): StopDecision {
  const caller = nameOf(stack[1]) === `${TESTING}FailNow` ? stack[2] : stack[1];
  const isFirstFailure = !nameOf(caller).startsWith('testing.') && values.get('c.failed')?.value === 'false';
  return isFirstFailure ? { reason: 'exception' } : undefined;
}

/** Worded as the runtime would print it, as far as that takes no call. */
export function panicMessage(argument: Value): string {
  const held = inner(argument) ?? argument;
  const number = (name: string): string => field(held, name)?.value ?? '?';
  if (held.type === 'runtime.boundsError' && /^0$|\(0\)$/.test(number('code'))) {
    return `runtime error: index out of range [${number('x')}] with length ${number('y')}`;
  }
  if (held.kind !== Kind.string) return format(argument);
  return (held.type === 'runtime.errorString' ? 'runtime error: ' : '') + held.value;
}

export class Failures {
  #mode: ExceptionMode = 'uncaught';

  constructor(
    private readonly client: DelveClient,
    private readonly places: Places,
    private readonly breakpoints: SharedBreakpoints,
    private readonly host: Host,
  ) {}

  async stopAt(mode: ExceptionMode): Promise<void> {
    const wanted: [string, Omit<BreakpointHandler, 'addresses'>][] = [];
    if (mode !== 'none') {
      wanted.push([`${TESTING}log`, { frames: 2, onPass: onTestLog }]);
      wanted.push([`${TESTING}Fail`, { frames: 3, expressions: ['c.failed'], onPass: onTestFail }]);
    }
    if (mode === 'all') wanted.push(['runtime.gopanic', { onPass: () => ({ reason: 'exception' }) }]);
    const handlers = await Promise.all(
      wanted.map(async ([name, handler]) => ({
        ...handler,
        addresses: addressesOf(await this.places.exactly(name)),
      })),
    );
    await this.breakpoints.replace('failures', handlers);
    this.#mode = mode;
    if (mode !== 'none' && handlers.some(({ addresses }) => addresses.length === 0))
      await this.#reportMissedHook();
  }

  /** Only a test binary has those functions to find. */
  async #reportMissedHook(): Promise<void> {
    if ((await this.places.exactly('testing.tRunner')).length === 0) return;
    const { TargetGoVersion } = await this.client.request('GetVersion', {});
    const version = /go[\d.]+/.exec(TargetGoVersion)?.[0] ?? '(version unknown)';
    this.host.note(
      `Breakwater could not hook into package testing of ${version}, so failing tests may not stop.`,
    );
  }

  /** Undefined unless the thread is at one of Delve's own breakpoints for crashes. */
  onCrash({ breakPoint }: Thread): StopDecision[] | undefined {
    if (!CRASH_BREAKPOINTS.includes(breakPoint?.name ?? '')) return undefined;
    return this.#mode === 'none' ? [] : [{ reason: 'exception' }];
  }

  /** In a core file, the goroutine that brought the program down. */
  async crashed({ Threads }: State): Promise<number> {
    for (const { goroutineID } of Threads ?? []) {
      if (goroutineID > 0 && (await this.#cause(goroutineID))) return goroutineID;
    }
    return CURRENT;
  }

  async describe(goroutine: number): Promise<DriverException | undefined> {
    // A deadlock is noticed by a thread that runs no goroutine.
    return (await this.#cause(goroutine)) ?? this.#cause(CURRENT);
  }

  /** What went wrong on this goroutine, read from the runtime's frames on top of its stack. */
  async #cause(goroutine: number): Promise<DriverException | undefined> {
    for (const [index, frame] of (await this.client.stack(goroutine, CRASH_FRAMES)).entries()) {
      const read = (expression: string): Promise<Value | undefined> =>
        this.client.evaluate(expression, { GoroutineID: goroutine, Frame: index }, MESSAGE).catch(ignore);
      switch (nameOf(frame)) {
        case `${TESTING}log`:
          return testFailure((await read('s'))?.value.trim() ?? '');
        case `${TESTING}Fail`:
          return testFailure('marked as failed, with no message');
        case 'runtime.throw':
        case 'runtime.fatal':
          return { type: 'fatal error', message: (await read('s'))?.value ?? '' };
        case 'runtime.fatalsignal':
          return { type: 'fatal error', message: `signal ${(await read('sig'))?.value ?? ''}` };
        case 'runtime.fatalpanic':
          return this.#panics(read);
        case 'runtime.gopanic': {
          const argument = await read('e');
          return { type: 'panic', message: argument ? panicMessage(argument) : '' };
        }
      }
    }
    return undefined;
  }

  /** The last panic, and those that were under way when it began. */
  async #panics(read: (expression: string) => Promise<Value | undefined>): Promise<DriverException> {
    const messages = new Set<string>();
    for (let links = 0; links <= MAX_CAUSES; links++) {
      const argument = await read(`runtime.curg._panic${'.link'.repeat(links)}.arg`);
      if (!argument || argument.unreadable) break;
      messages.add(panicMessage(argument));
    }
    const [message = '', ...earlier] = messages;
    const causes = earlier.map((each) => ({ type: 'panic', message: each }));
    return { type: 'panic', message, ...(causes.length > 0 && { causes }) };
  }
}
