import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Claim, Known } from '../../../src/containment/claim.js';
import type { Listed } from '../../../src/containment/platforms/process-table.js';
import { chooseVictims, findSuspects } from '../../../src/containment/victims.js';

const marks = { variable: `BREAKWATER_MARK_${'A'.repeat(24)}` };
const worker: Known = { role: 'worker', pid: 100, start: '500', session: 100 };

function claim(changes: Partial<Claim> = {}): Claim {
  return { marks, since: '500', known: [worker], keepChildren: false, ...changes };
}

function entry(pid: number, changes: Partial<Listed> = {}): Listed {
  return { pid, start: '600', parent: 1, session: 7, marked: false, ...changes };
}

function pidsChosen(of: Claim, listing: Listed[]) {
  return chooseVictims(of, listing)
    .map(({ pid }) => pid)
    .sort((a, b) => a - b);
}

describe('each proof suffices alone', () => {
  it.each<[string, Listed[], number[]]>([
    ['a recorded pid and start time', [entry(100, { start: '500' })], [100]],
    ['the mark', [entry(200, { marked: true }), entry(201)], [200]],
    [
      'a proven parent',
      [entry(200, { marked: true }), entry(201, { parent: 200 }), entry(202, { parent: 201 })],
      [200, 201, 202],
    ],
    [
      "the dead worker's OS session",
      [entry(200, { marked: true, session: 100 }), entry(201, { session: 100 })],
      [200, 201],
    ],
    [
      "a proven daemon's OS session",
      [entry(200, { marked: true, session: 200 }), entry(201, { session: 200 })],
      [200, 201],
    ],
  ])('%s', (_name, listing, expected) => {
    expect(pidsChosen(claim(), listing)).toEqual(expected);
  });
});

describe('what proves nothing', () => {
  it.each<[string, Listed[], number[]]>([
    [
      "a recycled worker's pid, and its new family",
      [entry(100, { session: 100 }), entry(201, { parent: 100, session: 100 })],
      [],
    ],
    ['our OS session without a proven member', [entry(201, { session: 100 })], []],
    [
      "a stranger's OS session that one of ours is in",
      [entry(200, { marked: true }), entry(7), entry(201)],
      [200],
    ],
    [
      'a parent that is younger than its child',
      [entry(200, { marked: true }), entry(201, { parent: 200, start: '550' })],
      [200],
    ],
    ['the mark on a process older than the worker', [entry(200, { marked: true, start: '499' })], []],
    [
      'the mark on pids 0 and 1',
      [entry(0, { marked: true }), entry(1, { marked: true }), entry(2, { parent: 0 })],
      [],
    ],
    [
      'an unreadable start time',
      [entry(200, { marked: true, start: '' }), entry(201, { marked: true, start: 'x' })],
      [],
    ],
    [
      'having no OS session in common',
      [entry(200, { marked: true, session: undefined }), entry(201, { session: undefined })],
      [200],
    ],
  ])('%s', (_name, listing, expected) => {
    expect(pidsChosen(claim(), listing)).toEqual(expected);
  });

  it.each(['', '0', 'soon'])('any proof, when the start of the worker reads %j', (since) => {
    expect(pidsChosen(claim({ since }), [entry(200, { marked: true })])).toEqual([]);
  });
});

it('spares an attached program and its children, even where a debugger has become its parent', () => {
  const known: Known[] = [worker, { role: 'attached', pid: 300, start: '600', session: 300 }];
  const listing = [
    entry(100, { start: '500', session: 100 }),
    entry(300, { parent: 100, session: 300 }),
    entry(301, { parent: 300, session: 300 }),
  ];
  expect(pidsChosen(claim({ known }), listing)).toEqual([100]);
});

it("keeps only the program's descendants with keepChildren, and calls only those strays", () => {
  const known: Known[] = [
    worker,
    { role: 'adapter', pid: 101, start: '600' },
    { role: 'program', pid: 103, start: '600' },
  ];
  const listing = [
    entry(100, { start: '500' }),
    entry(101, { parent: 100 }),
    entry(102, { parent: 101 }),
    entry(103, { parent: 102 }),
    entry(104, { parent: 103 }),
    entry(105, { marked: true }),
  ];
  expect(pidsChosen(claim({ known, keepChildren: true }), listing)).toEqual([100, 101, 102, 103]);
  const strays = chooseVictims(claim({ known }), listing).filter(({ role }) => !role);
  expect(strays.map(({ pid }) => pid).sort()).toEqual([104, 105]);
});

describe('on a simulated machine', () => {
  interface Simulated extends Listed {
    ours: boolean;
  }
  const step = fc.record({
    act: fc.constantFrom('fork', 'fork', 'fork', 'exit', 'setsid', 'unmark', 'track', 'tick'),
    who: fc.nat(),
    /** Prefer one of ours, or strangers would get most of the turns. */
    ours: fc.boolean(),
    pid: fc.nat(),
  });
  type Step = typeof step extends fc.Arbitrary<infer T> ? T : never;

  /** Plays a history on a machine with 24 pids, so that they are recycled all the time. */
  function play(steps: Step[], reparents: boolean) {
    const fixed = { marked: false, ours: false };
    let living: Simulated[] = [
      { pid: 1, parent: 0, session: 1, start: '1', ...fixed },
      { pid: 2, parent: 0, session: 0, start: '1', ...fixed },
      { pid: 3, parent: 1, session: 3, start: '5', ...fixed },
      { pid: 4, parent: 3, session: 4, start: '10', marked: true, ours: true },
    ];
    const known: Known[] = [{ role: 'worker', pid: 4, start: '10', session: 4 }];
    let now = 10;
    for (const { act, who, ours, pid } of steps) {
      const preferred = living.filter((process) => process.ours === ours);
      const pool = preferred.length > 0 ? preferred : living;
      const actor = pool[who % pool.length]!;
      const free = Array.from({ length: 24 }, (_, index) => index + 3).filter(
        (candidate) => !living.some((other) => other.pid === candidate || other.session === candidate),
      );
      if (act === 'fork' && free.length > 0) {
        living.push({ ...actor, pid: free[pid % free.length]!, parent: actor.pid, start: String(now) });
      } else if (act === 'exit' && actor.pid > 2) {
        living = living.filter((other) => other !== actor);
        if (reparents) for (const other of living) if (other.parent === actor.pid) other.parent = 1;
        // No pid is used twice within one tick of the clock.
        now++;
      } else if (act === 'setsid' && actor.pid > 2) actor.session = actor.pid;
      else if (act === 'unmark') actor.marked = false;
      else if (act === 'track' && actor.ours)
        known.push({ role: 'helper', pid: actor.pid, start: actor.start, session: actor.session });
      else if (act === 'tick') now++;
      // Where orphans keep their parent's pid, start times are fine enough to tell every two processes apart.
      if (!reparents) now++;
    }
    return { living, claim: claim({ since: '10', known }) };
  }

  const history = fc.array(step, { maxLength: 120, size: 'max' });
  const options = { numRuns: 400, seed: 1 };

  it('never chooses a stranger, whatever is missing from the listing or garbled in it', () => {
    const damage = fc.array(
      fc.constantFrom('none', 'none', 'none', 'vanished', 'start', 'session', 'parent'),
      { minLength: 1 },
    );
    fc.assert(
      fc.property(history, fc.boolean(), damage, (steps, reparents, damages) => {
        const { living, claim } = play(steps, reparents);
        const listing = living.flatMap((process, index): Listed[] => {
          const kind = damages[index % damages.length];
          if (kind === 'vanished') return [];
          if (kind === 'start') return [{ ...process, start: '' }];
          if (kind === 'session') return [{ ...process, session: undefined }];
          return [kind === 'parent' ? { ...process, parent: NaN } : process];
        });
        const strangers = living.filter(({ ours }) => !ours).map(({ pid }) => pid);
        expect(pidsChosen(claim, listing).filter((pid) => strangers.includes(pid))).toEqual([]);
      }),
      options,
    );
  });

  it('suspects nobody where orphans get a new parent, and elsewhere every orphan of a recorded process', () => {
    fc.assert(
      fc.property(history, fc.boolean(), (steps, reparents) => {
        const { living, claim } = play(steps, reparents);
        const recorded = new Set(claim.known.map(({ pid }) => pid));
        const suspects = findSuspects(
          claim,
          recorded,
          living.filter(({ pid }) => pid > 2),
        );
        const orphans = living
          .filter(({ ours, pid, parent }) => ours && !recorded.has(pid) && recorded.has(parent))
          .filter(({ parent }) => !living.some(({ pid }) => pid === parent));
        if (reparents) expect(suspects).toEqual([]);
        else expect(suspects).toEqual(expect.arrayContaining(orphans.map(({ pid }) => pid)));
      }),
      options,
    );
  });

  it('chooses all of ours while the mark cannot be shed', () => {
    fc.assert(
      fc.property(history, (steps) => {
        const { living, claim } = play(
          steps.filter(({ act }) => act !== 'unmark'),
          true,
        );
        const ours = living.filter((process) => process.ours).map(({ pid }) => pid);
        expect(pidsChosen(claim, living)).toEqual(ours.sort((a, b) => a - b));
      }),
      options,
    );
  });
});
