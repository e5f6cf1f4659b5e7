// Counts at breakpoints, against those of a coverage tool that knows nothing of the inspector.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { serverEnv } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { inProject, lines, MODULES } from './support.js';

interface Coverage {
  statementMap: Record<string, { start: { line: number } }>;
  s: Record<string, number>;
  fnMap: Record<string, { name: string }>;
  f: Record<string, number>;
}

test('every statement and named function of the ms package counts as under nyc', async () => {
  needs(MODULES);
  const { launch, call, cwd } = await inProject({
    'package.json': '{}',
    'ms.js': readFileSync(path.join(MODULES, 'ms/index.js'), 'utf8'),
    'main.js': lines(
      "const ms = require('./ms.js');",
      "const units = ['ms', 's', 'min', 'hours', 'd', 'w', 'yrs', 'nonsense'];",
      'for (let i = 1; i <= 60; i++) {',
      '  const value = ms(`${i} ${units[i % units.length]}`);',
      '  try { ms(value, { long: i % 3 === 0 }); } catch {}',
      '}',
    ),
  });
  const nyc = [path.join(MODULES, 'nyc/bin/nyc.js'), '--reporter=json', '--cache=false', 'node', 'main.js'];
  execFileSync(process.execPath, nyc, { cwd, env: serverEnv() });
  const report = JSON.parse(readFileSync(path.join(cwd, 'coverage/coverage-final.json'), 'utf8'));
  const { statementMap, s, fnMap, f } = report[path.join(cwd, 'ms.js')] as Coverage;
  const statements = Object.entries(statementMap).map(([id, { start }]) => ({
    line: start.line,
    hits: s[id]!,
  }));
  const functions = Object.entries(fnMap)
    .map(([id, { name }]) => ({ name, hits: f[id]! }))
    .filter(({ name }) => !name.startsWith('(anonymous'));
  expect(statements.filter(({ hits }) => hits > 0).length).toBeGreaterThan(50);

  const breakpoints = [
    ...statements.map(({ line }) => ({ file: 'ms.js', line, record: ['0'] })),
    ...functions.map(({ name }) => ({ function: name, file: 'ms.js', record: ['0'] })),
  ];
  await launch('node main.js', { breakpoints });
  const listed = await call<{ breakpoints: { hits: number }[] }>('breakpoints');
  expect(listed.data.breakpoints.map(({ hits }) => hits)).toEqual(
    [...statements, ...functions].map(({ hits }) => hits),
  );
});
