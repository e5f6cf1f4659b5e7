import { describe, expect, test } from 'vitest';
import type { Evaluation } from '../../../src/protocol/results.js';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { inProject, inProjectWith, LIBRARIES, lines, NODES, where } from './support.js';

const VALUES = lines(
  'let touched = 0;',
  'class Item { #cost = 4; sku = "B7"; get price() { touched++; } get [Symbol.toStringTag]() { touched++; } }',
  'function look(total) {',
  '  const item = new Item(), map = new Map([["a", [1, 2]]]), set = new Set([1]);',
  '  const error = new TypeError("bad"), promise = Promise.resolve(3), lazy = { get x() { touched++; } };',
  '  const proxy = new Proxy({ a: 1 }, new Proxy({}, { get() { touched++; } }));',
  '  const million = Array.from({ length: 1e6 }, (_, i) => i), huge = "x".repeat(5e7), cycle = {};',
  '  cycle.self = cycle;',
  '  for (const round of [1]) {',
  '    console.log("total", total, "touched", touched);',
  '  }',
  '}',
  'look(1);',
);

describe.each(NODES)('on Node $node', ({ executable, env }) => {
  needs(executable);
  test('values are readable and bounded, and run none of the program’s code', async () => {
    const { launch, control, call, values } = await inProject({ 'app.js': VALUES });
    const stop = await launch('node app.js', { env, breakpoints: ['app.js:10'] });
    expect(localsOf(stop)).toEqual({
      round: '1',
      total: '1',
      item: "Item { sku: 'B7', #cost: 4 }",
      map: "Map(1) { 'a' => [1, 2] }",
      set: 'Set(1) { 1 }',
      error: 'TypeError: bad',
      promise: 'Promise { 3 }',
      lazy: '{ x: [Getter] }',
      proxy: 'Proxy({ a: 1 })',
      million: expect.stringMatching(/^Array\(1000000\) \[0, 1, .*more\]$/),
      huge: expect.stringMatching(/^'x+'… \(50000000 chars\)$/),
      cycle: '{ self: [Circular] }',
    });

    const paged = { expressions: ['million', 'huge'], start: 999_998, count: 2, depth: 1 };
    expect((await call<{ results: Evaluation[] }>('evaluate', paged)).data.results).toMatchObject([
      { total: 1e6, children: [{ value: '999998' }, { value: '999999' }] },
      { total: 5e7, value: "'xx'" },
    ]);

    expect(await values(['while (true) {}'], { timeout_ms: 500 })).toEqual([
      expect.stringContaining('still paused'),
    ]);
    expect(await values(['total = 5', 'nope', '{ a: round }', 'await promise'])).toEqual([
      '5',
      'ReferenceError: nope is not defined',
      '{ a: 1 }',
      expect.stringContaining('while the program is paused'),
    ]);
    expect(localsOf(await call('inspect', { what: 'locals' })).total).toBe('5');
    expect((await control()).data.output).toContain('total 5 touched 0');
  });

  test('web and HTTP objects lead with what matters, and bytes that differ never look the same', async () => {
    const { launch, control, call } = await inProject({
      'app.js': lines(
        "const http = require('node:http');",
        'function handle(req, res) {',
        "  const tagged = { a: 1, [Symbol('tag')]: 'the clue' }, headers = new Headers({ a: '1' });",
        "  const response = new Response(null, { status: 404 }), query = new URLSearchParams('a=1&a=2');",
        "  const request = new Request('http://x.test/', { method: 'POST' }), url = new URL('http://x.test/a');",
        "  const own = new (class Request { get url() { console.log('touched'); } id = 1; })();",
        "  const mock = Object.create(Response.prototype), text = Buffer.from('hi'), invalid = Buffer.from([255, 254]);",
        '  const raw = new Uint8Array([1, 2]).buffer, view = new DataView(raw, 1);',
        '  const long = [Buffer.alloc(900), Buffer.alloc(900).fill(1, 899)], [first, second] = long;',
        '  const [third, fourth] = long.map((each) => new Uint8Array(each));',
        '  res.end(); server.close();',
        '}',
        "const server = http.createServer(handle).listen(0, '127.0.0.1', () =>",
        '  http.get(`http://127.0.0.1:${server.address().port}/cart?id=7`, { agent: false }, (got) => got.resume()));',
      ),
    });
    await launch('node app.js', { env, breakpoints: ['app.js:11'] });
    const locals = localsOf(await call('inspect', { what: 'locals' }));
    expect(locals).toMatchObject({
      req: expect.stringMatching(/^IncomingMessage { method: 'GET', url: '\/cart\?id=7', headers: { host: /),
      res: expect.stringMatching(/^ServerResponse { statusCode: 200, headersSent: false/),
      tagged: "{ a: 1, [Symbol(tag)]: 'the clue' }",
      headers: expect.stringMatching(/Headers\(1\) { 'a' => '1' }$/),
      response: expect.stringMatching(/Response { status: 404, /),
      request: expect.stringMatching(/Request { method: 'POST', url: 'http:\/\/x.test\/'/),
      query: "URLSearchParams(2) { 'a' => '1', 'a' => '2' }",
      url: "URL 'http://x.test/a'",
      own: 'Request { id: 1 }',
      mock: expect.stringMatching(/Response {}$/),
      text: "Buffer(2) 'hi'",
      invalid: 'Buffer(2) <ff fe>',
      raw: 'ArrayBuffer(2) <01 02>',
      view: 'DataView(1) <02>',
    });
    const starts = ['first', 'second', 'third', 'fourth'].map((name) => locals[name]?.slice(0, 30));
    expect(new Set(starts).size).toBe(4);
    const end = await control();
    expect([end.data.exit, end.data.output]).toEqual([{ code: 0 }, undefined]);
  });
});

test.for([
  ['jsdom', "new (await import('jsdom')).JSDOM().window"],
  ['happy-dom', "new (await import('happy-dom')).Window()"],
])('the DOM nodes of %s read as their HTML', async ([, window]) => {
  const { launch, values, call } = await inProjectWith(LIBRARIES, {
    'app.mjs': lines(
      `const { document } = ${window};`,
      `document.body.innerHTML = '<form id="f"></form><p class="a">one</p>';`,
      'debugger;',
    ),
  });
  const stop = await launch('node app.mjs', { timeout_ms: 200_000 });
  expect(stop.text).not.toContain('Warning');
  const expressions = [
    "document.querySelector('form')",
    "document.querySelectorAll('p')",
    'document.body.lastChild.firstChild',
  ];
  expect(await values(expressions)).toEqual([
    `HTMLFormElement '<form id="f"></form>'`,
    `NodeList(1) [HTMLParagraphElement '<p class="a">one</p>']`,
    "Text 'one'",
  ]);
  const { text } = await call('evaluate', { expressions: ['document.body.lastChild'], depth: 1 });
  expect(text).toMatch(/attributes = NamedNodeMap\(1\) \[Attr { name: 'class', value: 'a' }\]/);
});

test('the top of a module shows its own variables, and a method shows this', async () => {
  const { launch, control, call } = await inProject({
    'app.js': lines(
      'const rate = 2;',
      'const cart = { n: 1, sum() {',
      '  return this.n * rate;',
      '} };',
      'cart.sum();',
    ),
  });
  const top = await launch('node app.js', { breakpoints: ['app.js:5', 'app.js:3'] });
  expect(Object.keys(localsOf(top))).toEqual(['rate', 'cart']);
  expect(localsOf(await control())).toEqual({ this: '{ n: 1, sum: [Function: sum] }' });
  expect((await call('inspect', { what: 'globals' })).text).toMatch(/rate\s*=\s*2/);
});

test('a stop under thousands of frames says how deep it is', async () => {
  const { launch } = await inProject({
    'app.js': lines(
      'function down(n) {',
      '  if (n === 0) debugger;',
      '  else down(n - 1);',
      '}',
      'down(10000);',
    ),
  });
  const stop = await launch('node --stack-size=4000 app.js');
  expect(where(stop)).toBe('breakpoint app.js:2');
  expect(stop.data.stackDepth).toBeGreaterThan(10_000);
});
