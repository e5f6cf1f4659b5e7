import { describe, expect, test } from 'vitest';
import { debuggerError, unsupported } from '../../../../src/protocol/errors.js';
import { deferred, ignore } from '../../../../src/support/async.js';
import { at, debug, FILE, type Moment } from './scripted.js';

/** Line 1, then three turns of lines 2 and 3, where line 3 calls lines 10 and 11; then line 4. */
const LOOP: Moment[] = [
  { lines: [1] },
  ...[1, 2, 3].flatMap((i) => {
    const variables = { i, odd: i % 2 === 1, last: i === 3 };
    return [[2], [3], [10, 3], [11, 3]].map((lines) => ({ lines, variables }));
  }),
  { lines: [4], variables: { expected: true } },
];
const record = (line: number) => at(line, { record: ['i'], stops: false });

async function pausedAt(line: number, ...others: Parameters<typeof debug>[1]) {
  const session = await debug(LOOP, [at(line, { hit: { op: '==', n: 1 } }), ...others]);
  expect(await session.start()).toMatchObject({ reason: 'breakpoint', line });
  return session;
}

describe('probes that the worker runs', () => {
  test('a condition picks the hits, and the hit rule picks among them', async () => {
    const { start, move, table } = await debug(LOOP, [at(3, { condition: 'odd', hit: { op: '==', n: 2 } })]);
    expect(await start()).toMatchObject({ reason: 'breakpoint', breakpoint: 3, hit: 2 });
    expect(table.observations({ causeAt: ignore })).toMatchObject([{ passes: 3, hits: 2 }]);
    expect(await move('continue')).toEqual({ reason: 'ended' });
  });

  test('a failing condition never stops, and its error is kept', async () => {
    const { start, table } = await debug(LOOP, [at(3, { condition: 'nope' })]);
    expect(await start()).toEqual({ reason: 'ended' });
    expect(table.observations({ causeAt: ignore })).toMatchObject([
      { errors: 3, error: 'nope is not defined' },
    ]);
  });

  test('a breakpoint inside an evaluation records, and is said not to have stopped', async () => {
    const { execution, driver, rows, notes } = await pausedAt(3, at(10), record(11));
    const paused = execution.current!;
    const returned = deferred();
    const { stopped } = driver;
    // The call ends where the script reaches the next turn of the loop.
    driver.stopped = (stop) => (driver.at > 4 ? returned.resolve() : stopped(stop));
    await execution.evaluation.during(paused.stopped, 'f()', () =>
      driver.resume('continue').then(() => returned.promise),
    );
    expect(rows).toMatchObject([{ values: { i: '1' } }]);
    expect(notes).toEqual([expect.stringMatching(/Breakpoint 10 was hit inside .*evaluate/)]);
    expect(execution.current).toBe(paused);
  });
});

describe('steps', () => {
  test('a step over a call that records is finished after the record', async () => {
    const { move, rows, driver } = await pausedAt(3, record(10));
    expect(await move('next')).toMatchObject({ reason: 'step', line: 2 });
    expect(rows).toHaveLength(1);
    expect(driver.motions.slice(1)).toEqual(['next', 'step_out']);
  });

  test('a breakpoint inside a call ends the repeats, and says so', async () => {
    const { move } = await pausedAt(1, at(11));
    expect(await move('next', { count: 9 })).toMatchObject({
      breakpoint: 11,
      note: 'It stopped here after 2 of 9 repeats.',
    });
  });

  test('repeats give their path with loops folded', async () => {
    const { move } = await pausedAt(1);
    expect(await move('next', { count: 7 })).toMatchObject({ line: 4, path: '7 steps, lines (2 3)×3 4' });
  });

  test('step_out is marked, so that the returned value is read', async () => {
    const { move } = await pausedAt(10);
    expect(await move('step_out')).toMatchObject({ reason: 'step', returned: true, line: 2 });
  });
});

describe('step_until', () => {
  test('a name that is not set yet is stepped past, whatever its error says', async () => {
    const { move } = await pausedAt(1);
    expect(await move('next', { until: 'expected' })).toMatchObject({ reason: 'until', line: 4 });
  });

  test('a syntax error is refused before the program moves', async () => {
    const { move, driver, execution } = await pausedAt(1);
    await expect(move('next', { until: 'i =' })).rejects.toMatchObject({ kind: 'input' });
    expect([driver.at, execution.current?.reason]).toEqual([0, 'breakpoint']);
  });

  test('at its bound it tells an expression that was false from one that always failed', async () => {
    const { move } = await pausedAt(1);
    expect((await move('next', { until: 'last', count: 2 })).note).toMatch(/never true in 2 steps/);
    expect((await move('next', { until: 'nope', count: 2 })).note).toMatch(/always failed \(nope is not/);
  });
});

describe('run_to', () => {
  test('it stops once, and leaves no breakpoint', async () => {
    const { move } = await pausedAt(1);
    expect(await move('continue', { runTo: { file: FILE, line: 11 } })).toMatchObject({
      reason: 'until',
      line: 11,
    });
    expect(await move('continue')).toEqual({ reason: 'ended' });
  });

  test('a line without code is refused, and the program stays paused', async () => {
    const { move, execution } = await pausedAt(1);
    await expect(move('continue', { runTo: { file: FILE, line: 500 } })).rejects.toThrow('cannot stop there');
    expect(execution.current).toBeDefined();
  });
});

describe('faults and several processes', () => {
  test('a refused motion leaves the stop as it was', async () => {
    const { move, driver, execution } = await pausedAt(1);
    const before = execution.current;
    driver.refusal = unsupported('no');
    await expect(move('step_back')).rejects.toThrow('no');
    expect(execution.current).toBe(before);
  });

  test('a debugger that fails at a silent pass leaves a reported pause, not a hang', async () => {
    const { after, driver } = await debug(LOOP, [record(2)]);
    const report = await after(async () => {
      await driver.resume('continue');
      driver.refusal = debuggerError('broken');
    });
    expect(report).toMatchObject({ reason: 'pause', note: expect.stringContaining('broken') });
  });

  test('a second process that stops meanwhile is reported next, and hits add up', async () => {
    const { start, move, connect, execution } = await debug(LOOP, [at(1)]);
    await start();
    const other = await connect(LOOP);
    other.driver.at = 0;
    other.driver.stopped({ thread: 1, reason: 'breakpoint' });
    expect(await move('continue')).toMatchObject({ breakpoint: 1, hit: 2 });
    expect(execution.current?.stopped.connection).toBe(other.connection);
  });

  test('a request made before a stop was seen does not run past it', async () => {
    const { execution, driver } = await pausedAt(1);
    await execution.resume({ motion: 'continue', whileRunning: true });
    expect(driver.at).toBe(0);
  });

  test('a pause is reported, and a step needs one first', async () => {
    const { after, move, driver, execution } = await debug(LOOP, []);
    driver.at = 3;
    await expect(move('next')).rejects.toMatchObject({ kind: 'state' });
    expect(await after(() => execution.pause(undefined))).toMatchObject({ reason: 'pause', line: 10 });
  });

  test.for(['connectionClosed', 'resumed'] as const)('after %s, the program is not paused', async (event) => {
    const { execution, connection, resumed } = await pausedAt(1);
    execution[event](connection, undefined);
    await execution.exclusively(ignore);
    expect([execution.current, resumed.length]).toEqual([undefined, 1]);
  });

  test('the late word of a resume does not undo the stop that follows it', async () => {
    const { after, execution, connection, driver } = await debug(LOOP, [at(1)]);
    driver.at = 0;
    await after(() => {
      execution.resumed(connection, undefined);
      driver.stopped({ thread: 1, reason: 'breakpoint' });
    });
    await execution.exclusively(ignore);
    expect(execution.current?.breakpoint).toBe(1);
  });
});
