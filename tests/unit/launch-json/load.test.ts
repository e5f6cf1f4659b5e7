import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { entryTypes, loadConfig } from '../../../src/launch-json/load.js';
import { project } from '../../support/server.js';

const types = await entryTypes();
const FILE = '.vscode/launch.json';
const PYTHON = '"type": "python", "program": "a.py"';

/** Loads entry "a" of a new project. The project's folder reads `/W` in the result. */
function load(entry: object, files: Record<string, string> = {}, rest: object = {}) {
  const launch = { configurations: [{ name: 'a', request: 'launch', ...entry }], ...rest };
  const cwd = project({ [FILE]: JSON.stringify(launch), ...files });
  const loaded = loadConfig('a', { types, cwd, env: { USER: 'ann' }, platform: 'linux' });
  return JSON.parse(JSON.stringify(loaded).replaceAll(cwd, '/W'));
}

function loadText(text: string | Buffer, name = 'a') {
  const cwd = project({ [FILE]: '' });
  writeFileSync(path.join(cwd, FILE), text);
  return loadConfig(name, { cwd, env: {}, types });
}

describe('the file', () => {
  const plain = `{"configurations": [\n{"name": "é", ${PYTHON}}\n]}`;

  test.each<[string, string | Buffer, string]>([
    ['comments and trailing commas', `{/*c*/"configurations":[{"name":"a//b",${PYTHON},},]}`, 'a//b'],
    ['a BOM, a leading comment and CRLF', `\uFEFF// mine\n${plain}`.replaceAll('\n', '\r\n'), 'é'],
    ['UTF-16', Buffer.from(`\uFEFF${plain}`, 'utf16le'), 'é'],
    ['big-endian UTF-16', Buffer.from(`\uFEFF${plain}`, 'utf16le').swap16(), 'é'],
    ['a Windows code page', Buffer.from(plain, 'latin1'), 'é'],
    ['no-break spaces', plain.replaceAll(' ', '\u00a0'), 'é'],
    [
      'a mistake in another entry',
      `{"configurations":[{"name":"b","port": 00000},{"name":"a",${PYTHON}}]}`,
      'a',
    ],
    ['a name in another case and spacing', `{"configurations":[{"name":"Run  App ",${PYTHON}}]}`, 'run app'],
    ['names that differ in case', `{"configurations":[{"name":"A"},{"name":"a",${PYTHON}}]}`, 'a'],
  ])('loads with %s', (_, text, name) => {
    expect(loadText(text, name).target).toEqual({ kind: 'launch', command: 'python a.py' });
  });

  test.each([
    [
      `{"configurations":[\n{"name":"a",\n"cwd": "C:\\Users",${PYTHON}}]}`,
      /launch.json:3 has a syntax error \(invalid escape/,
    ],
    [`{"configurations":[{"name":"a",${PYTHON}`, /syntax error/],
    [`{'configurations': []}`, /launch.json:1 has a syntax error.*no configuration named "a"/],
    ['{"configurations":[{"name":"b"},{"name":"c"}]}', /no configuration named "a". Give one of "b", "c"/],
    ['{"compounds":[{"name":"a","configurations":["api",{"name":"web"}]}]}', /compound.*"api", "web"/],
    ['{"configurations":[{"name":"a","type":"chrome"}]}', /"chrome", is none of debugpy/],
    ['{"configurations":[{"name":"a","type":"php","port":9003}]}', /waits for Xdebug.*Give a command/],
    ['{"configurations":[{"name":"a","type":"python"}]}', /"program" or "module" is missing/],
    [`{"configurations":[{"name":"a",${PYTHON},"args":{"x":1}}]}`, /"args" must hold text, not an object/],
    ['{"configurations":[{"name":"a","type":"java","request":"attach"}]}', /names no process or port/],
  ])('refuses %s', (text, message) => {
    expect(() => loadText(text)).toThrow(message);
  });

  test("is found above cwd, which stays the caller's", () => {
    const root = project({ [FILE]: plain, 'src/b.py': '' });
    const cwd = path.join(root, 'src');
    expect(loadConfig('é', { cwd, env: {}, types })).toMatchObject({
      cwd,
      target: { command: `cd ${root} && python a.py` },
    });
    expect(() => loadConfig('a', { cwd: project(), env: {}, types })).toThrow(
      'There is no .vscode/launch.json',
    );
  });
});

describe('an entry', () => {
  const python = { type: 'debugpy', program: 'a.py' };

  test('expands variables, defaults of inputs and settings', () => {
    const args = [
      '${workspaceRoot}${/}x',
      '${env:USER}${env:NONE}',
      '${input:data}',
      '${config:app.port}',
      '${OWN}',
    ];
    const inputs = [{ id: 'data', type: 'promptString', default: '${workspaceFolder}/d' }];
    const settings = { '.vscode/settings.json': '{"app.port": 80, // web\n}' };
    expect(load({ ...python, args }, settings, { inputs }).target.command).toBe(
      "python a.py /W/x ann /W/d 80 '${OWN}'",
    );
  });

  test('takes ${file} and its kin from the open file, and says when that has no effect', () => {
    const kin =
      '${file} ${fileBasename} ${fileBasenameNoExtension} ${fileExtname} ${fileDirname} ${fileDirnameBasename} ${relativeFile} ${relativeFileDirname} ${fileWorkspaceFolder}';
    const configurations = [
      { ...python, name: 'kin', args: kin.split(' ') },
      { ...python, name: 'plain' },
    ];
    const cwd = project({ [FILE]: JSON.stringify({ configurations }), 'src/lib/b.test.py': '' });
    const context = { types, cwd, env: {}, file: { path: `${cwd}/src/lib/b.test.py`, given: true } };
    expect(loadConfig('kin', context).target).toMatchObject({
      command: `python a.py ${cwd}/src/lib/b.test.py b.test.py b.test .py ${cwd}/src/lib lib src/lib/b.test.py src/lib ${cwd}`,
    });
    expect(loadConfig('plain', context).notes).toEqual([expect.stringContaining('file has no effect')]);
  });

  test.each(['${file}', '${command:pickArgs}', '${config:x}', '${input:none}', '${input:loop}'])(
    'names %s, which has no value, and the way round',
    (variable) => {
      const attempt = () =>
        load({ ...python, args: variable }, {}, { inputs: [{ id: 'loop', default: '${input:loop}' }] });
      expect(attempt).toThrow(`${variable} has no value`);
      expect(attempt).toThrow(`filled in: python a.py ${variable}`);
    },
  );

  test('lays env over envFile, and this platform over both', () => {
    const entry = {
      ...python,
      envFile: 'dev.env',
      env: { A: 0 },
      linux: { env: { A: null, B: 2 } },
      osx: { args: 'x' },
    };
    const text =
      '\uFEFFA=1\r\nexport B=1\r\n# c\r\nC="x y" # d\r\nD=${C}/${USER}\r\nE="l1\r\nl 2"\r\nnonsense\r\n';
    expect(load(entry, { 'dev.env': text })).toMatchObject({
      env: { A: null, B: '2', C: 'x y', D: 'x y/ann', E: 'l1\nl 2' },
      target: { command: 'python a.py' },
      notes: ['/W/dev.env:8 is not NAME=value, and was skipped.'],
    });
  });

  test('reads .env unasked only where the editor does', () => {
    expect(load(python, { '.env': 'A=1' }).env).toEqual({ A: '1' });
    expect(load(python, { '.env/pyvenv.cfg': '' })).toMatchObject({ env: {}, notes: [] });
    expect(load({ type: 'node', program: 'a.js' }, { '.env': 'A=1' }).env).toEqual({});
  });

  test('names all that it does not honour', () => {
    const extra = {
      preLaunchTask: 'build',
      sudo: true,
      logFile: '${file}',
      console: 'x',
      rules: [],
      envFile: 'no.env',
    };
    expect(
      load({ ...python, ...extra, justMyCode: false, subProcess: true, stopOnEntry: 'True' }),
    ).toMatchObject({
      target: { stopOnEntry: true },
      notes: [
        /preLaunchTask "build" is not run/,
        /no.env does not exist/,
        /no effect here: sudo, logFile, justMyCode\.$/,
      ].map((pattern) => expect.stringMatching(pattern)),
    });
  });
});

describe('entry types', () => {
  const files = {
    'node_modules/.bin/tsx': '',
    'out/lib/main.js': '',
    'out/app/main.js': '',
    'target/classes/A.class': '',
    Gemfile: '',
  };

  test.each<[object, string]>([
    [
      { type: 'python', pythonPath: '${workspaceRoot}/v/bin/python', program: '${workspaceRoot}\\src\\a.py' },
      '/W/v/bin/python src/a.py',
    ],
    [
      { type: 'debugpy', module: 'pytest', pythonArgs: ['-u'], args: ['-k', 'a b', 3] },
      "python -u -m pytest -k 'a b' 3",
    ],
    [
      { type: 'debugpy', python: '${command:python.interpreterPath}', code: 'x=1', args: '-n "a b"' },
      'python -c x=1 -n "a b"',
    ],
    [{ type: 'pwa-node', program: '${workspaceFolder}/w/a.js', cwd: 'w' }, 'cd /W/w && node a.js'],
    [{ type: 'node', runtimeExecutable: 'npm', runtimeArgs: ['run', 'dev'] }, 'npm run dev'],
    [{ type: 'node', runtimeExecutable: 'tsx', program: 'a.ts' }, '/W/node_modules/.bin/tsx a.ts'],
    [
      { type: 'node', program: 'src/app/main.ts', outFiles: ['${workspaceFolder}/out/**/*.js'] },
      'node out/app/main.js',
    ],
    [{ type: 'node-terminal', command: 'npm test -- -t "a b"' }, 'npm test -- -t "a b"'],
    [
      { type: 'go', program: 'cmd/x/main.go', buildFlags: '-tags dev', args: ['1'] },
      'cd /W/cmd/x && go run -tags dev /W/cmd/x/main.go 1',
    ],
    [{ type: 'go', mode: 'test', program: '.', args: ['-test.run', 'A'] }, 'go test /W -args -test.run A'],
    [{ type: 'go', mode: 'exec', program: 'app' }, '/W/app'],
    [{ type: 'lldb', program: 'a.out', args: ['<'] }, "/W/a.out '<'"],
    [{ type: 'cppdbg', program: 'a.out', args: ['', '<', 'in 1', '>out'] }, "/W/a.out '' < 'in 1' >out"],
    [
      { type: 'lldb', cargo: { args: ['build'], filter: { name: 'x', kind: 'bin' } }, args: ['1'] },
      'cargo run --bin=x -- 1',
    ],
    [{ type: 'lldb', cargo: ['test', '--no-run', '--lib'], program: '${cargo:program}' }, 'cargo test --lib'],
    [
      { type: 'java', mainClass: 'app/a.Main', vmArgs: '-ea', classPaths: ['$Auto', 'x.jar'] },
      'java -ea -cp /W/target/classes:/W/out:/W/x.jar a.Main',
    ],
    [{ type: 'java', mainClass: '${workspaceFolder}/Main.java' }, 'java Main.java'],
    [{ type: 'rdbg', script: 'a.rb' }, 'bundle exec ruby a.rb'],
    [{ type: 'rdbg', command: 'bin/rails', script: 'server' }, 'bin/rails server'],
    [{ type: 'ruby_lsp', program: 'ruby -Itest t.rb' }, 'ruby -Itest t.rb'],
    [{ type: 'php', program: 'a.php', runtimeArgs: ['-dxdebug.start_with_request=yes'] }, 'php a.php'],
  ])('%j runs %s', (entry, command) => {
    expect(load(entry, files).target).toEqual({ kind: 'launch', command });
  });

  const request = 'attach';
  const pathMappings = [{ local: '/W', remote: '/app' }];
  const roots = { localRoot: '${workspaceFolder}', remoteRoot: '/app' };

  test.each<[object, object]>([
    [
      { type: 'debugpy', request, connect: { host: 'h', port: '5678' }, pathMappings: [roots] },
      { host: 'h', port: 5678, pathMappings },
    ],
    [{ type: 'python', request, processId: 12 }, { pid: 12 }],
    [
      { type: 'node', request, ...roots },
      { port: 9229, pathMappings },
    ],
    [
      { type: 'go', request, mode: 'remote', substitutePath: [{ from: '.', to: '/app' }] },
      { port: 2345, pathMappings },
    ],
    [
      { type: 'go', mode: 'core', program: 'a', coreFilePath: 'core' },
      { core: '/W/core', program: '/W/a' },
    ],
    [
      { type: 'cppdbg', program: 'a', coreDumpPath: 'core' },
      { core: '/W/core', program: '/W/a' },
    ],
    [{ type: 'lldb', request, pid: '12' }, { pid: 12 }],
    [
      { type: 'java', request, hostName: 'h', port: 5005 },
      { host: 'h', port: 5005 },
    ],
    [
      { type: 'rdbg', request, debugPort: 'h:1234', localfsMap: '/app:${workspaceFolder}' },
      { host: 'h', port: 1234, pathMappings },
    ],
  ])('%j attaches', (entry, target) => {
    expect(load(entry)).toMatchObject({ notes: [] });
    expect(load(entry).target).toEqual({ kind: 'attach', ...target });
  });

  test("Java's source folders become an adapter option", () => {
    expect(load({ type: 'java', request, port: 1, sourcePaths: ['lib'] }).adapterOptions).toEqual({
      sourcePaths: ['/W/lib'],
    });
  });

  test('a remote folder of "." maps nothing, and says so', () => {
    const loaded = load({ type: 'debugpy', request, port: 1, pathMappings: [{ ...roots, remoteRoot: '.' }] });
    expect(loaded.target).toEqual({ kind: 'attach', port: 1 });
    expect(loaded.notes).toEqual([expect.stringContaining('remoteRoot "." is left out')]);
  });

  test('a process picker is an error that points to attach', () => {
    expect(() => load({ type: 'node', request, processId: '${command:PickProcess}' })).toThrow(
      /PickProcess\} has no value.*call attach/,
    );
  });

  test("takes each debugger's way of writing variables", () => {
    expect(load({ type: 'cppdbg', program: 'a', environment: [{ name: 'A', value: '1' }] }).env).toEqual({
      A: '1',
    });
    expect(load({ type: 'lldb-dap', program: 'a', env: ['A=b=c'] }).env).toEqual({ A: 'b=c' });
    expect(
      load({ type: 'php', program: 'a', env: { A: '1', XDEBUG_CONFIG: 'client_port=${port}' } }).env,
    ).toEqual({ A: '1' });
  });
});
