import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { project, startServer, tempDir } from '../../support/server.js';
import { bareVenv, PYTHON, valuesOf, where } from './support.js';

const LAUNCH = { command: 'python app.py', breakpoints: ['app.py:1'] };
const PYDEVD = '__import__("sys").modules["pydevd"].__file__';

function bareProject() {
  const cwd = project({ 'app.py': 'x = 1\n' });
  return { cwd, venv: bareVenv(path.join(cwd, '.venv')) };
}

const filesIn = (folder: string) => readdirSync(folder, { recursive: true, encoding: 'utf8' });

test('two first launches at once fetch debugpy into the cache, for an interpreter without pip', async () => {
  const { cwd, venv } = bareProject();
  const before = filesIn(venv);
  const home = tempDir();
  const server = await startServer({
    env: { BREAKWATER_HOME: home, PYTHONDONTWRITEBYTECODE: '1', PIP_REQUIRE_VIRTUALENV: '1' },
  });
  const stops = await Promise.all([1, 2].map(() => server.call('launch', { ...LAUNCH, cwd })));
  expect(stops.map(where)).toEqual(['<module> app.py:1', '<module> app.py:1']);
  expect((await valuesOf(server, [PYDEVD], { session: stops[0]!.data.session }))[0]).toContain(home);
  expect(filesIn(venv)).toEqual(before);
  const cached = filesIn(home);
  expect(cached.filter((file) => file.endsWith('/pydevd.py'))).toHaveLength(1);
  expect(cached.filter((file) => /__pycache__\/pydevd\.cpython-\d+\.pyc$/.test(file))).toHaveLength(1);
});

test.for([
  { title: 'in privacy mode', env: { BREAKWATER_PRIVACY: '1' }, cause: 'allows no downloads' },
  {
    title: 'with no index',
    env: { PIP_NO_INDEX: '1', PIP_FIND_LINKS: '' },
    cause: 'No matching distribution',
  },
])(
  '$title, an installed debugpy serves, and without one the error says how to get it',
  async ({ env, cause }) => {
    const { cwd } = bareProject();
    const home = tempDir();
    const server = await startServer({ env: { ...env, BREAKWATER_HOME: home } });
    const failed = await server.attempt('launch', { ...LAUNCH, cwd });
    expect(failed.text).toContain(cause);
    expect(failed.text).toContain('-m pip install debugpy==');

    expect(where(await server.call('launch', { ...LAUNCH, command: `${PYTHON} app.py`, cwd }))).toBe(
      '<module> app.py:1',
    );
    expect((await valuesOf(server, [PYDEVD]))[0]).toContain('runners/lib');
    expect(filesIn(home).filter((file) => file.includes('debugpy'))).toEqual([]);
  },
);
