// explain and history mean the same in every language, whichever way it is recorded. The programs are those of
// tests/support/language-row.ts.
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Explanation, History } from '../../../src/protocol/history.js';
import type { LanguageRow } from '../../support/language-row.js';
import { needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { lineOf, rows } from './rows.js';

async function explain(row: LanguageRow, mode: string) {
  const cwd = project(row.fixture);
  row.build?.(cwd);
  const server = await startServer({ cwd, env: row.env });
  const command = `${row.command} ${mode}`;
  const reply = await server.call<Explanation>('explain', { command, ...row.launch, timeout_ms: 120_000 });
  const history = async (query: object) => (await server.call<History>('history', query)).data;
  return { ...server, ...reply, cwd, history };
}

describe.for(rows.map((row) => [row.title, row] as const))('%s', ([, row]) => {
  needs(...row.needs);
  const v = (name: string) => `${row.sigil ?? ''}${name}`;
  const named = (name: string) => expect.stringMatching(new RegExp(`\\b${name}$`));

  test('the calls, their lines and values, and the way back to one', async () => {
    const { data, text, cwd, history, call } = await explain(row, 'sum');
    expect(data, text).toMatchObject({ state: 'exited', exit: { code: 0 }, output: 'total 30\n' });
    expect(data.failure).toBeUndefined();
    const total = data.calls.find((each) => /\btotal$/.test(each.function));
    const file = path.join(cwd, row.file);
    expect(total, text).toMatchObject({ file, arguments: { [v('n')]: '5' }, returned: '30' });

    const squares = (await history({ function: 'square' })).calls ?? [];
    expect(squares.map((each) => [each.parent, each.arguments, each.returned])).toEqual(
      [0, 1, 2, 3, 4].map((x) => [total!.call, { [v('x')]: `${x}` }, `${x * x}`]),
    );

    const [square, add, exit] = ['square', 'add', 'return'].map((marker) => lineOf(row, marker));
    const steps = (await history({ call: total!.call })).calls?.[0]?.steps ?? [];
    expect(steps.map(({ line }) => line).filter((line) => [square, add, exit].includes(line))).toEqual([
      ...Array(5).fill([square, add]).flat(),
      exit,
    ]);

    // The first turn adds 0, which a recorder that compares values does not see.
    const passes = (await history({ line: `${row.file}:${add}` })).passes ?? [];
    expect(passes.slice(1).map(({ changed }) => changed?.[v('acc')])).toEqual(['1', '5', '14', '30']);
    expect((await history({ grep: '^14$' })).passes?.[0]).toMatchObject({ call: total!.call, line: add });

    const live = await call('control', {
      action: 'restart',
      run_to: `#${squares[3]!.call}`,
      timeout_ms: 120_000,
    });
    expect(live.data.stop, live.text).toMatchObject({ function: named('square') });
    expect(localsOf(live)).toMatchObject({ [v('x')]: '3' });
    expect(live.text).toContain(`This is call #${squares[3]!.call}.`);
  });

  test('a crash', async () => {
    const { data, text, cwd } = await explain(row, 'crash');
    expect(data.state, text).toBe('exited');
    expect(data.exit).not.toEqual({ code: 0 });
    expect(data.failure, text).toMatchObject({ file: path.join(cwd, row.file), line: lineOf(row, 'crash') });
    expect(`${data.failure?.exception?.type}: ${data.failure?.exception?.message}`).toMatch(row.crash);
    expect(data.calls).toContainEqual(
      expect.objectContaining({ function: named('explode(At)?'), arguments: { [v('depth')]: '3' } }),
    );
  });
});
