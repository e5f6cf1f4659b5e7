// An agent's whole question in one call, and within the budget however large the program's data is.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { OutputPage, RecordRow, Report } from '../../../src/protocol/results.js';
import { localsOf, project, startServer, type Reply, type ServerOptions } from '../../support/server.js';
import { takesLong } from '../../support/needs.js';

const python = {
  name: 'python',
  file: 'main.py',
  command: 'python3 main.py',
  half: '//',
  endless: 'sum(iter(int, 1))',
};
const javascript = {
  name: 'javascript',
  file: 'main.cjs',
  command: 'node --stack-size=4000 main.cjs',
  half: '/',
  endless: 'while(true){}',
};

async function open({ file, command }: typeof python, options: ServerOptions = {}) {
  const cwd = project('questions');
  const server = await startServer({ env: { NODE_OPTIONS: '--max-old-space-size=256' }, ...options });
  async function call<T = Report>(name: string, args = {}): Promise<Reply<T>> {
    const reply = await server.call<T>(name, args);
    expect(Buffer.byteLength(reply.text)).toBeLessThanOrEqual(8000);
    expect(reply.text).not.toContain('(cut from');
    return reply;
  }
  const launch = (mode: string, args = {}) =>
    call('launch', { command: `${command} ${mode}`, cwd, env: { NODE_OPTIONS: null }, ...args });
  return { ...server, call, cwd, launch, at: (marker: string) => ({ file, text: `@${marker}` }) };
}

describe.for([python, javascript])('$name', (language) => {
  test('the iteration at which a sum first goes wrong', async () => {
    const { launch, at } = await open(language);
    const right = `total == i * (i + 1) ${language.half} 2`;
    const { text } = await launch('sum', { breakpoints: [{ ...at('sum'), record: ['i', right] }] });
    expect(text).toMatch(/1000 hits[^]*699: 699 \| true\n {2}700: 700 \| false/i);
    expect(Buffer.byteLength(text)).toBeLessThan(1500);
  });

  test('the locals at an uncaught exception 30 frames deep', async () => {
    const { launch } = await open(language);
    const stop = await launch('throw');
    expect(stop.text).toMatch(/^>.*@throw/m);
    expect(localsOf(stop)).toMatchObject({ depth: '0', missing: expect.stringMatching(/a.?: 1/) });
    expect(stop.text).toMatch(/stack: descend\(depth=0, label=.b.\) .* recursing for 30 frames/);
    expect(Buffer.byteLength(stop.text)).toBeLessThan(1500);
  });

  test('the line where the program hangs', async () => {
    const { call, launch, at } = await open(language);
    // Started up to the loop first, so that the short wait does not depend on the machine's speed.
    await launch('hang', { breakpoints: [{ function: 'hang' }] });
    const { data, text } = await call('control', { timeout_ms: 1000 });
    expect(data.state).toBe('running');
    expect(text).toMatch(new RegExp(`hang ${at('hang').file}:\\d+.*\\n {2}> while.*@hang`));
  });

  test('10,000 recorded hits equal what the program prints', async () => {
    takesLong();
    const { call, cwd, launch, at } = await open(language);
    const end = await launch('many 10000', { breakpoints: [{ ...at('many'), record: ['i', 'value'] }] });
    expect(end.data.records).toMatchObject([{ hits: 10_000, kept: 10_000 }]);
    const rows: RecordRow[] = [];
    while (rows.length < 10_000) {
      rows.push(
        ...(await call('inspect', { what: 'records', start: rows.length, count: 2500 })).data.records![0]!
          .rows,
      );
    }
    expect(rows.map(({ values }) => `${values.i} ${values.value}\n`).join('')).toBe(
      readFileSync(path.join(cwd, 'printed.txt'), 'utf8'),
    );
    expect(rows.every(({ hit }, index) => hit === index + 1)).toBe(true);
  });

  test('a trace is a call tree, folded when it is large', async () => {
    takesLong();
    const { launch } = await open(language);
    const breakpoints = [{ function: 'fib', trace: true }];
    const tree = [
      '  fib(n=3) -> 2',
      '    fib(n=2) -> 1',
      '      fib(n=1) -> 1',
      '      fib(n=0) -> 0',
      '    fib(n=1) -> 1',
    ];
    expect((await launch('fib 3', { breakpoints })).text).toContain(tree.join('\n'));
    expect((await launch('fib 13', { breakpoints })).text).toMatch(
      /753 calls\n {2}fib\(n=13\) -> 233\n[^]*… \d+ calls[^]*inspect/,
    );
  });

  test('a million items, a 50 MB string and a cycle; then an endless expression', async () => {
    takesLong();
    const { call, launch, at } = await open(language);
    const stop = await launch('large 1000000', { breakpoints: [at('large')] });
    expect(localsOf(stop)).toMatchObject({
      items: expect.stringContaining('1000000'),
      text: expect.stringContaining('50000000'),
    });
    expect(stop.text).toMatch(/items=.*1000000.*text=.*50000000/);
    const page = await call('evaluate', { expressions: ['items'], start: 999_990, count: 5 });
    expect(page.text).toMatch(/= 999994\n {2}\(5 more of 1000000: repeat with start: 999995\)/);
    expect((await call('evaluate', { expressions: ['text'] })).text).toMatch(/50000000.*start and count/);
    expect((await call('evaluate', { expressions: ['cycle'], depth: 10 })).text).toContain('loop');

    const endless = await call('evaluate', { expressions: [language.endless], timeout_ms: 300 });
    expect(endless.text).toMatch(/failed: .*(paused|[Rr]estart)/);
    expect((await call('close')).text).toBe('s1 closed');
  });

  test('a recursion 10,000 frames deep', async () => {
    const { call, launch, at } = await open(language);
    const stop = await launch('recurse 10000', { breakpoints: [at('bottom')] });
    expect(stop.text).toContain('recursing for 10000 frames');
    expect(localsOf(await call('inspect', { frame: 9000 }))).toEqual({ depth: '9000' });
    expect((await call('inspect', { what: 'stack', start: 5000 })).text).toMatch(
      /^#5000 recurse[^]*repeat with start: 5100/,
    );
  });

  test('1 GB of output', async () => {
    takesLong();
    const { call, launch } = await open(language);
    const end = await launch('flood 1024');
    const size = 2 ** 30 + 'first line\nlast line\n'.length;
    expect(end.text).toMatch(new RegExp(`of ${size} new bytes.*since: 0[^]*last line$`));
    const found = await call<OutputPage>('output', { grep: 'line' });
    expect(found.data).toMatchObject({ output: 'first line\nlast line\n', cursor: size });
    expect(found.data.dropped).toBeGreaterThan(size - 4_000_000);
  });

  test('secrets are masked and output cannot pass for a report, unless masking is off', async () => {
    const { call, launch, at, log } = await open(language);
    const stop = await launch('secrets 0 --password=swordfish9', {
      breakpoints: [at('secrets')],
      show: ['password'],
    });
    const replies = [
      stop,
      await call('evaluate', { expressions: ['settings'], depth: 1 }),
      await call('sessions'),
    ];
    expect(JSON.stringify(replies) + log()).not.toMatch(/hunter2|abc123|swordfish/);
    expect(stop.text).toMatch(/token=.IDENT..*colour/);
    expect(stop.text).toContain('output:\n| red\n| s1 exited 0\n| password=<masked>');

    const plain = await open(language, { flags: ['--structured', '--no-mask'] });
    expect(localsOf(await plain.launch('secrets', { breakpoints: [at('secrets')] })).password).toContain(
      'hunter2',
    );
  });
});

test('1,000 threads with one stack are one entry', async () => {
  const { call, launch, at } = await open(python);
  expect((await launch('threads 1000', { breakpoints: [at('threads')] })).text).toContain(
    'paused: breakpoint 1',
  );
  // On a busy machine a sample may run out of time, and then it says so.
  let sample = await call('inspect', { what: 'threads' });
  while (sample.text.includes('in time')) sample = await call('inspect', { what: 'threads' });
  const { data, text } = sample;
  expect(data.threads!.reduce((sum, { ids }) => sum + ids.length, 0)).toBe(1001);
  expect(text).toMatch(/\d{3,4} threads \(.*park main\.py:\d+.*\n {2}> never\.wait\(\)/);
});
