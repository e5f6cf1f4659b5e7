import path from 'node:path';
import { expect, test } from 'vitest';
import { isPythonCommand, parseArguments } from '../../../src/languages/python/command.js';
import { pastShim } from '../../../src/languages/python/environment.js';
import { project } from '../../support/server.js';

test.for([
  ['app.py -I', { flags: [], program: ['app.py', '-I'], script: 'app.py', isolated: false }],
  ['-X importtime -WI app.py', { flags: ['-X', 'importtime', '-WI'], script: 'app.py', isolated: false }],
  ['-uIm pkg -c', { flags: ['-uI'], program: ['-m', 'pkg', '-c'], isolated: true }],
  ['-mSite x', { flags: [], program: ['-m', 'Site', 'x'], isolated: false }],
  ['-E -- -odd.py', { flags: ['-E'], script: '-odd.py', isolated: true }],
  ['--version', { flags: ['--version'], program: [], script: undefined, isolated: false }],
  ['- a', { program: ['-', 'a'], script: undefined }],
] as const)('reads the interpreter arguments %s', ([line, expected]) => {
  expect(parseArguments(line.split(' '))).toMatchObject(expected);
});

test("knows a console script in the project's environment by its first line", () => {
  const cwd = project({
    'venv/pyvenv.cfg': '',
    'venv/bin/mine': '#!/x/python3.12\n',
    'venv/bin/other': '#!/bin/sh\n',
  });
  const known = ['mine', 'other', 'absent'].map((name) => isPythonCommand({ argv: [name], cwd, env: {} }));
  expect(known).toEqual([true, false, false]);
});

test('goes past a pyenv shim only where its choice is certain', () => {
  const root = project({
    'shims/python': '#!/bin/sh\nexport PYENV_ROOT=here\n',
    version: '3.1.0\n',
    'versions/3.1.0/bin/python': '#!/bin/sh\n',
    'versions/3.2.0/bin/python': '#!/bin/sh\n',
    'local/.python-version': '3.2.0\n',
    'several/.python-version': '3.2.0\n3.1.0\n',
    'prefix/.python-version': '3.2\n',
  });
  const chosen = (folder: string, env = {}) =>
    path.relative(
      root,
      pastShim(path.join(root, 'shims/python'), { cwd: path.join(root, folder), env }).file,
    );
  expect(chosen('.')).toBe('versions/3.1.0/bin/python');
  expect(chosen('local/below')).toBe('versions/3.2.0/bin/python');
  expect(chosen('local', { PYENV_VERSION: '3.1.0' })).toBe('versions/3.1.0/bin/python');
  expect([chosen('several'), chosen('prefix'), chosen('.', { PYENV_VERSION: 'system' })]).toEqual(
    Array(3).fill('shims/python'),
  );
});
