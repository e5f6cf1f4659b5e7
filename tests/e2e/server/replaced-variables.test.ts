// Processes connect through a variable. Where a script replaces it, they join all the same, or the reply says why not.
import { describe, expect, test } from 'vitest';
import { JAVA, needs, PHP, RUBY, takesLong } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';
import { pythonProject } from '../python/support.js';

const PROGRAMS = {
  'app.py': 'import os\nprint("ran", os.environ["PYTHONPATH"])\n',
  'app.js': '\nconsole.log("ran");\n',
  'app.rb': '\nputs "ran"\n',
  'app.php': '<?php\necho "ran\\n";\n',
  'App.java': 'class App { public static void main(String[] args) {\nSystem.out.println("ran");\n} }\n',
};

/** The line is two scripts down, where only the shell can say the path. */
async function launchNested(line: string, file: string) {
  const cwd = project(PROGRAMS, {
    'ci/outer': '#!/bin/sh\n"$(dirname "$0")/inner"\n',
    'ci/inner': `#!/bin/sh\n${line}\n`,
  });
  const { call } = await startServer();
  return { call, reply: await call('launch', { command: 'ci/outer', cwd, breakpoints: [`${file}:2`] }) };
}

test.for([
  ['PYTHONPATH=lib python3 app.py', 'app.py', []],
  ['env -i PATH="$PATH" PYTHONPATH=lib python3 app.py', 'app.py', []],
  ['NODE_OPTIONS=--no-warnings node app.js', 'app.js', []],
  ['RUBYOPT=-W0 ruby app.rb', 'app.rb', RUBY],
] as const)('%s joins', async ([line, file, needed]) => {
  needs(...needed);
  const { call, reply } = await launchNested(line, file);
  expect(reply.text).toMatch(/paused: breakpoint 1/);
  const end = await call('control');
  expect(end.data.output).toBe(file === 'app.py' ? 'ran lib\n' : 'ran\n');
  expect(end.data.notes ?? []).toEqual([]);
});

test.for([
  ['PYTHONPATH', 'python3 -m venv --without-pip v; PYTHONPATH=lib v/bin/python app.py', 'app.py', []],
  ['NODE_OPTIONS', `node -e 0; unset NODE_OPTIONS; ${process.execPath} app.js`, 'app.js', []],
  ['XDEBUG_MODE', 'XDEBUG_MODE=off php app.php', 'app.php', PHP],
  ['JAVA_TOOL_OPTIONS', 'JAVA_TOOL_OPTIONS=-Xss1m java App.java', 'App.java', JAVA],
] as const)('what cannot join without %s is said to be lost', async ([variable, line, file, needed]) => {
  needs(...needed);
  const { reply } = await launchNested(line, file);
  expect(reply.data.output).toContain('ran');
  expect(reply.text).toContain(`a script replaces ${variable}`);
  expect(reply.text).not.toMatch(/never (loaded|reached)/);
});

test('a script whose name is computed is no ground for "never"', async () => {
  const cwd = project(PROGRAMS, {
    all: 'python3 -c pass\nfor step in steps/*; do sh "$step"; done\n',
    'steps/unit': 'PYTHONPATH=lib python3 app.py\n',
  });
  const { call } = await startServer();
  const { text, data } = await call('launch', { command: 'sh all', cwd, breakpoints: ['app.py:2'] });
  expect(data.output).toBe('ran lib\n');
  expect(text).toContain('it may have run: a script names "$step"');
});

test('a script that keeps the variable leaves "never" standing', async () => {
  const { reply } = await launchNested('PYTHONPATH=lib:$PYTHONPATH python3 -c pass', 'app.py');
  expect(reply.text).toContain('never loaded');
});

test('a file in another language than the wrapper\'s is no ground for "never"', async () => {
  const cwd = project({ ...PROGRAMS, both: '#!/bin/sh\npython3 -c pass\nnode app.js\n' });
  const { call } = await startServer();
  const { text, data } = await call('launch', {
    command: 'sh both',
    cwd,
    breakpoints: ['app.py:2', 'app.js:2'],
  });
  expect(data.output).toBe('ran\n');
  expect(text).toContain('app.py:2: this file was never loaded');
  expect(text).toMatch(/app.js:2: .*debugged as python/);
  expect(text).not.toMatch(/app.js:2: .*never/);
});

test('a shell that Python gives an environment of its own is no ground for "never"', async () => {
  const { launch } = await pythonProject({
    ...PROGRAMS,
    'main.py': `import os, subprocess
subprocess.run("python app.py", shell=True, env={"PATH": os.environ["PATH"], "PYTHONPATH": "lib"})
`,
  });
  const { text, data } = await launch('python main.py', { breakpoints: ['app.py:2'] });
  expect(data.output).toBe('ran lib\n');
  expect(text).toContain('sh was started with an environment of its own');
});

describe('tox', () => {
  takesLong();

  test.for(['tox -q', 'python -m tox -q'])(
    '%s stops in a command that is no Python itself',
    async (command) => {
      const { launch, call } = await pythonProject({
        ...PROGRAMS,
        'tox.ini': `[testenv]
# Where CI is set, tox lists the dependencies first, by default with a pip that this environment lacks.
list_dependencies_command = python -c pass
skip_install = true
allowlist_externals = sh
set_env = PYTHONPATH = lib
commands = sh -c "python app.py"
`,
      });
      const env = {
        CI: 'true',
        VIRTUALENV_NO_SEED: '1',
        VIRTUALENV_NO_PERIODIC_UPDATE: '1',
        VIRTUALENV_APP_DATA: 'data',
      };
      expect((await launch(command, { env, breakpoints: ['app.py:2'] })).text).toMatch(
        /paused: breakpoint 1/,
      );
      const { data } = await call('control');
      expect(data).toMatchObject({ exit: { code: 0 }, output: expect.stringContaining('ran lib\n') });
    },
  );
});

describe('a Node that may have been started without the debugger is no ground for "never"', () => {
  const node = process.execPath;
  const starts = (call: string) => `require('node:child_process').${call};\n`;
  const FILES = {
    ...PROGRAMS,
    line: `env -i ${node} app.js\n`,
    'plain.sh': `${node} app.js\n`,
    'eval.sh': 'node -e 0\nline=$(cat line)\neval "$line"\n',
    'shell.js': starts(`execSync('env -i ${node} app.js', { stdio: 'inherit' })`),
    'env.js': starts(`spawn('env', ['-i', '${node}', 'app.js'], { stdio: 'inherit' })`),
    'bare.js': starts(`spawnSync('sh', ['plain.sh'], { stdio: 'inherit', env: {} })`),
    'replaced.js': `process.env = {};\n${starts(`spawnSync('${node}', ['app.js'], { stdio: 'inherit' })`)}`,
    'thread.js': "new (require('node:worker_threads').Worker)('./own.js');\n",
    'own.js': starts(`spawnSync('${node}', ['app.js'], { stdio: 'inherit', env: {} })`),
    'harmless.js': starts(`spawnSync('ls', ['app.js'], { env: {} })`),
  };

  test.for([
    ['node shell.js', 'it may have run: the program ran "env -i'],
    ['node env.js', 'it may have run: the program ran "env -i'],
    ['node bare.js', 'it may have run: the program ran "sh plain.sh"'],
    ['sh eval.sh', 'it may have run: a script names "$line"'],
    ["eval 'node app.js'; node -e 0", `it may have run: "eval 'node app.js'" is a part`],
    ['. ./plain.sh && node -e 0', 'it may have run: ". ./plain.sh" is a part'],
    ['node replaced.js', 'paused: breakpoint 1'],
    ['node thread.js', 'paused: breakpoint 1'],
    ['node harmless.js', 'never loaded'],
  ])('%s', async ([command, expected]) => {
    const { call } = await startServer();
    const { text } = await call('launch', { command, cwd: project(FILES), breakpoints: ['app.js:2'] });
    expect(text).toContain(expected);
  });
});
