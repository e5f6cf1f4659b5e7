// Conditions, hits, records, logs, traces, paging and errors mean the same in every language.
//
// Each row runs the file of its own name in tests/fixtures/conformance. That program calls, in this order:
// - `greet("a b", i)` for i from 0 to 5, whose body is one line (`@greet`);
// - `outer(3)`, which returns `middle(n) + 1`; `middle` returns `fact(n)`, the recursive factorial;
// - `refuse(7)`, which throws "refused" to a handler in its caller;
// - `fact(1)`.
// It then prints `done 2 b` (`@end`), with two locals: `numbers`, the first 300 even numbers, and `text`, 30 times
// "abcdefghij". It never calls `spin()`, which never returns.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Evaluation, Records, Sessions } from '../../../src/protocol/results.js';
import { ROOT } from '../../support/environment.js';
import type { LanguageRow } from '../../support/language-row.js';
import { needs } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';
import { documentedCapabilities, TABULATED } from './documented.js';
import { rows } from './rows.js';

async function launch(row: LanguageRow, breakpoints: object[]) {
  const source = readFileSync(path.join(ROOT, 'tests/fixtures/conformance', row.file), 'utf8');
  const cwd = project(row.fixture, { [row.file]: source });
  row.build?.(cwd);
  const server = await startServer({ env: row.env });
  const reply = await server.call('launch', { command: row.command, cwd, ...row.launch, breakpoints });
  const evaluate = async (expression: string, args = {}) =>
    (await server.call<{ results: Evaluation[] }>('evaluate', { expressions: [expression], ...args })).data
      .results[0]!;
  return { ...server, reply, evaluate };
}

describe.for(rows.map((row) => [row.title, row] as const))('%s', ([, row]) => {
  needs(...row.needs);
  const v = (name: string) => `${row.sigil ?? ''}${name}`;
  const lacks = (what: NonNullable<LanguageRow['lacks']>[number]) => row.lacks?.includes(what);
  const greet = { file: row.file, text: '@greet' };
  const [i, name] = [v('i'), v('name')];

  test('conditions, hits, records, logs and traces', async () => {
    const { reply, call } = await launch(row, [
      { ...greet, record: [i], condition: `${i} > 1`, hit: '%2' },
      { ...greet, record: [i], hit: '>=5' },
      { ...greet, record: [i], hit: '<=2' },
      { ...greet, record: [name, 'no_such_function(1)', `${i} + 1`], hit: '3' },
      { ...greet, log: `{${name}}|{${i} * 2}|{no_such_function(1)}`, condition: `${i} == 4` },
      { function: 'outer', trace: true },
      { function: 'fact', trace: true },
      { function: 'refuse', trace: true },
      { function: 'greet', record: [i], condition: `${i} > 3` },
    ]);
    expect(reply.data, reply.text).toMatchObject({ state: 'exited', exit: { code: 0 } });
    const recordsOf = (id: number) => reply.data.records?.find(({ breakpoint }) => breakpoint === id);
    const table = (id: number) =>
      recordsOf(id)?.rows.map(({ hit, values }) => `${hit}: ${Object.values(values).join(' | ')}`);

    // A hit is a pass with a true condition, and `hit` chooses among hits.
    expect.soft([recordsOf(1)?.hits, table(1)]).toEqual([4, ['2: 3', '4: 5']]);
    expect.soft([recordsOf(2)?.hits, table(2)]).toEqual([6, ['5: 4', '6: 5']]);
    expect.soft([recordsOf(3)?.hits, table(3)]).toEqual([6, ['1: 0', '2: 1']]);
    expect.soft(table(9), 'on a function').toEqual(['1: 4', '2: 5']);

    // A record quotes a string and a log does not. An expression that fails spoils only its own place.
    expect.soft(table(4)?.join()).toMatch(/^3: (['"])a b\1 \| <error: .*no_such_function.*> \| 3$/);
    expect.soft(reply.data.output).toMatch(/^a b\|8\|<error: .*no_such_function.*>\ndone 2 b\n$/);

    // Depth counts the traced calls around a call, of whichever function, and none that has thrown.
    const calls = (id: number) => recordsOf(id)?.rows.map(({ depth, values }) => [depth, values[v('n')]]);
    expect
      .soft(
        [6, 7, 8].map((id) => calls(id)?.join(' ')),
        'depth and argument',
      )
      .toEqual(['0,3', '1,3 2,2 3,1 0,1', '0,7']);
    const results = (id: number) =>
      recordsOf(id)
        ?.rows.map(({ returned }) => returned ?? '')
        .join();
    expect
      .soft([6, 7, 8].map(results), 'results')
      .toEqual(lacks('trace results') ? ['', ',,,', ''] : ['7', '6,2,1,1', '']);
    if (!lacks('trace results') && !lacks('trace throws'))
      expect.soft(recordsOf(8)?.rows[0]?.threw).toContain('refused');

    const page = await call<{ records: Records[] }>('inspect', {
      what: 'records',
      breakpoint: 7,
      start: 1,
      count: 2,
    });
    expect(page.data.records[0]!.rows.map(({ hit }) => hit)).toEqual([2, 3]);
  });

  test('capabilities, paging and errors', async () => {
    const { reply, attempt, call, evaluate } = await launch(row, [{ file: row.file, text: '@end' }]);
    expect(reply.data.state, reply.text).toBe('paused');
    const { capabilities = [] } = (await call<Sessions>('sessions')).data.sessions[0]!;
    const documented = documentedCapabilities(row);
    if (documented)
      expect
        .soft(
          TABULATED.filter((each) => capabilities.includes(each)),
          'docs/languages.md',
        )
        .toEqual(documented);

    const page = async (start: number) => {
      const { children = [], total, error } = await evaluate(v('numbers'), { depth: 1, start, count: 3 });
      return error ?? [total, ...children.map((child) => `${/\d+/.exec(child.name)?.[0]}=${child.value}`)];
    };
    if (!lacks('paging')) {
      expect.soft(await page(0)).toEqual([300, '0=0', '1=2', '2=4']);
      expect.soft(await page(250)).toEqual([300, '250=500', '251=502', '252=504']);
      expect.soft(await page(299)).toEqual([300, '299=598']);
      expect.soft(await page(400), 'past the end').toEqual([300]);
    }
    expect
      .soft(await evaluate(v('text'), { start: 283, count: 4 }), 'a page of a string')
      .toMatchObject({ value: expect.stringMatching(/^\W*defg\W*$/), total: 300 });

    // What can never be evaluated is refused before the program moves.
    expect.soft((await evaluate('1 +* )')).error, 'a syntax error').toBeTruthy();
    const refused = await attempt('control', { step_until: '1 +* )' });
    expect(refused.isError, refused.text).toBe(true);
    expect.soft((await evaluate('no_such_function(1)')).error).toContain('no_such_function');

    const { error } = await evaluate('spin()', { timeout_ms: 500 });
    expect(error).toMatch(/did not (finish|return)/);
    if (lacks('interrupting')) {
      expect(error, 'the way out').toMatch(/restart/i);
      return;
    }
    expect((await evaluate('1 + 2')).value, 'the debug session is still usable').toBe('3');
    expect((await call('control')).data).toMatchObject({ exit: { code: 0 }, output: 'done 2 b\n' });
  });
});
