// Test runners catch every error and time every test. These breakpoints in their code, which never show, tell the
// agent which errors failed a test, and keep a stop from counting as a test's time. A runner whose code no longer
// matches just runs as usual.
import type { Script } from './script.js';
import type { SharedBreakpoints } from './shared-breakpoints.js';

interface Hook {
  /** The statement to run before. */
  at: RegExp;
  /** `$` is the agent, and `$1` the pattern's group. True pauses. */
  run: string;
}

const RUNNERS: { url: RegExp; hooks: Hook[] }[] = [
  {
    url: /^node:internal\/test_runner\/test$/,
    hooks: [
      {
        at: /(?<=\n {2}fail\(err\) \{\s+)if/g,
        run: `!this.isTodo && !this.expectFailure && $.testFailed(err?.code === 'ERR_TEST_FAILURE' ? err.cause : err)`,
      },
      { at: /timer\.unref\(\)/g, run: '$.clock.extend(timer)' },
    ],
  },
  {
    url: /[\\/](@vitest[\\/]runner[\\/]dist[\\/](index|chunk-[\w-]+)|vitest[\\/]dist[\\/]chunks[\\/]run\.[\w-]+)\.js$/,
    hooks: [
      { at: /failTask\(test\.result, (\w+)/g, run: '!test.fails && $.testFailed($1)' },
      { at: /failTask\(suite\.result, (\w+)/g, run: '$.testFailed($1)' },
      {
        at: /const errors? = (?:e instanceof AggregateError|processError\(e\);\s+file\.result)/g,
        run: '$.testFailed(e)',
      },
      { at: /((?:this\.)?timer)\.unref\?\.\(\)/g, run: '$.clock.extend($1)' },
      { at: /return now(?:\$\d)?\(\) >= this\.endTime/g, run: 'void (this.endTime += $.clock.stoppedMs)' },
      { at: /if \(now(?:\$\d)?\(\) - startTime >= timeout\)/g, run: 'void (timeout += $.clock.stoppedMs)' },
    ],
  },
  {
    url: /[\\/]jest-circus[\\/]build[\\/](utils|eventHandler|jestAdapterInit)\.js$/,
    hooks: [
      {
        at: /(?<=case '(?:test_fn_failure|hook_failure|error)':\s+\{\s+(?:\/\/.*\s+)*)(?:const|if)/g,
        run: '$.testFailed(event.error)',
      },
      {
        at: /(?<=_makeTimeoutMessage\(timeout, isHook[^;]*;\s+(?:\/\/.*\s+)*)\w/g,
        run: '$.clock.extend(timeoutID)',
      },
    ],
  },
  {
    url: /[\\/]mocha[\\/]lib[\\/]runn(er|able)\.c?js$/,
    hooks: [
      { at: /force = force === true/g, run: '$.testFailed(err)' },
      { at: /(?<=this\.timer = setTimeout\([^]*?\}, ms\);\s+)\}/g, run: '$.clock.extend(this.timer)' },
      { at: /self\.duration = new Date\(\) - start/g, run: 'void (ms &&= ms + $.clock.stoppedMs)' },
    ],
  },
  {
    url: /[\\/]tape[\\/]lib[\\/]test\.js$/,
    hooks: [
      {
        at: /var name = defined\(extra\.message/g,
        run: `!ok && !extra.skip && !extra.todo && !opts.todo && !this._todo && $.assertionFailed({ ...opts, ...extra })`,
      },
    ],
  },
];

export const RUNNER_URLS = RUNNERS.map(({ url }) => url.source);

/** Says whether the script is a runner's. */
export async function hookRunner(script: Script, shared: SharedBreakpoints, agent: string): Promise<boolean> {
  const runner = RUNNERS.find(({ url }) => url.test(script.url));
  if (!runner) return false;
  const text = await script.text();
  const placed = runner.hooks.flatMap((hook) =>
    [...text.source.matchAll(hook.at)].map((match) => {
      const condition = hook.run.replaceAll('$.', `${agent}.`).replaceAll('$1', match[1] ?? '');
      return shared.add(hook, { ...text.position(match.index), scriptId: script.id }, condition);
    }),
  );
  await Promise.all(placed);
  return true;
}
