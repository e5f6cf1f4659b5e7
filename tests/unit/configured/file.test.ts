import path from 'node:path';
import { expect, test } from 'vitest';
import { configuredLanguages } from '../../../src/languages/configured/index.js';
import { expand } from '../../../src/languages/configured/template.js';
import { project } from '../../support/server.js';

const load = (text: string) => configuredLanguages(path.join(project({ 'a.json': text }), 'a.json'));
const entry = (fields: object) =>
  JSON.stringify({ adapters: { X: { command: ['x'], launch: {}, ...fields } } });

test('no file, or an empty one, declares nothing', () => {
  expect([configuredLanguages(undefined), configuredLanguages('/absent/a.json'), load('// later')]).toEqual([
    [],
    [],
    [],
  ]);
});

test('a declared debugger knows its commands and files', () => {
  const [language] = load(entry({ commands: ['lua5*'], extensions: ['.lua'] }));
  const knows = (word: string) => language!.recognises({ argv: [word], cwd: '/', env: {} });
  expect([language!.name, knows('/bin/lua5.4'), knows('./a.lua'), knows('lua')]).toEqual([
    'x',
    true,
    true,
    false,
  ]);
});

test.each([
  ['{\n"adapters": {]', 'line 2 is not valid JSON'],
  ['[]', 'must have the form'],
  [entry({ command: 'x --dap' }), 'entry "X", "command" must be a list'],
  [entry({ command: [] }), '"command" must name the debugger'],
  [entry({ extensions: ['lua'] }), '"extensions" must be a list of extensions with their dots'],
  [entry({ transport: 'port' }), '"transport" needs ${port}'],
  [entry({ command: ['x', '${socket}'] }), '"transport" must be "socket"'],
  [entry({ launch: { a: ['${file}'] } }), '"launch" uses ${file}; its variables are program'],
  [entry({ attach: { processId: 1 } }), '"attach.processId" is no field'],
  [entry({ launch: undefined }), '"launch" or "attach" must be given'],
])('%s is refused', (text, words) => {
  expect(() => load(text)).toThrow(words);
});

test('variables keep their type when alone, and lists are spread', () => {
  const template = { a: '${n}', b: 'n=${n}', c: ['-', '${list}', '${none}', [1]], d: { e: '${list}' } };
  expect(expand(template, { n: 1, list: ['x', 'y'] })).toEqual({
    a: 1,
    b: 'n=1',
    c: ['-', 'x', 'y', [1]],
    d: { e: ['x', 'y'] },
  });
});
