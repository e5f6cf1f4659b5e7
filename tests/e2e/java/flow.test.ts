import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { JAVA, needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { evaluateAll, marked } from './support.js';

needs(...JAVA);

async function flow() {
  const cwd = project('java/tour');
  const server = await startServer();
  const launch = (mode: string, args: object = {}) =>
    server.call('launch', { command: `java Flow.java ${mode}`, cwd, ...args });
  return { cwd, server, launch, at: (marker: string) => marked(cwd, 'Flow.java', marker) };
}

test('stops in inner classes, lambdas and anonymous classes, and moves or refuses lines without code', async () => {
  const { server, launch, at } = await flow();
  const imports = { ...at('comment'), line: 1 };
  const inner = await launch('shapes', {
    breakpoints: [at('comment'), at('each'), at('anonymous'), imports],
  });
  expect(inner.data.stop).toMatchObject({ function: 'Inner.add', ...at('inner') });
  expect(inner.text).toContain('this line has no code');
  expect(await evaluateAll(server, ['total + amount', 'Flow.this.total'])).toEqual({
    'total + amount': '2',
    'Flow.this.total': '0',
  });

  const write = await server.call('control', { breakpoints: [{ data: 'total' }] });
  expect(write.data.stop).toMatchObject({ reason: 'data', data: { old: '0', new: '2' } });
  await server.call('breakpoints', { remove: [write.data.stop?.breakpoint] });
  expect((await server.call('control')).data.stop).toMatchObject(at('each'));
  const lambda = await server.call('control', { action: 'step_in' });
  expect(lambda.data.stop).toMatchObject(at('lambda'));
  expect(localsOf(lambda)).toEqual({ flow: 'Flow{total=2}', each: '3' });

  const anonymous = await server.call('control');
  expect(anonymous.data.stop).toMatchObject(at('anonymous'));
  expect(localsOf(anonymous)).toEqual({ captured: '5' });
});

test('an exception that only finally blocks meet stops once, where it is thrown, with its cause', async () => {
  const { server, launch, at } = await flow();
  const crash = await launch('fails');
  expect(crash.data.stop).toMatchObject({
    ...at('wrap'),
    exception: {
      type: 'java.lang.IllegalStateException',
      message: 'cannot load seven',
      causes: [{ type: 'java.lang.NumberFormatException', ...at('parse') }],
    },
  });
  const [cause] = crash.data.stop!.exception!.causes!;
  expect(cause?.stack?.map((frame) => frame.function)).toEqual(
    expect.arrayContaining(['Integer.parseInt', 'Flow.main']),
  );
  expect(cause?.locals).toContainEqual(expect.objectContaining({ value: '"seven"' }));
  expect(crash.data.stack?.[0]?.args).toBe('name="seven"');
  const end = await server.call('control');
  expect(end.data).toMatchObject({ state: 'exited', exit: { code: 1 } });
  expect(end.data.output).toContain('cleaned up');
});

test('traces calls with their results and exceptions; a handled one stops only when asked', async () => {
  const { server, launch, at } = await flow();
  const traced = ['fib', 'Flow#parse'].map((name) => ({ function: name, trace: true }));
  const { data, text } = await launch('calls', {
    breakpoints: [...traced, { function: 'Flow.fob' }, { function: 'fib', condition: 'n = 0' }],
  });
  expect(data).toMatchObject({ state: 'exited', output: 'handled\n' });
  expect(
    data.records?.[0]?.rows.map(({ values, depth, returned }) => [values.n, depth, returned].join()),
  ).toEqual(['3,0,2', '2,1,1', '1,2,1', '0,2,0', '1,1,1']);
  expect(data.records?.[1]?.rows).toMatchObject([
    { threw: expect.stringContaining('NumberFormatException') },
  ]);
  expect(text).toMatch(/no code for fob.*fib/);
  expect(text).toContain('To compare, use ==');

  const handled = await launch('calls', { exceptions: 'all' });
  expect(handled.data.stop).toMatchObject({ reason: 'exception', ...at('parse') });
  expect((await server.call('control')).data.state).toBe('exited');
});

test("threads that reach a breakpoint together each stop there, none lost to another's step", async () => {
  const { server, launch, at } = await flow();
  const stops = [(await launch('race', { breakpoints: [at('first')] })).data.stop];
  for (
    let reply = await server.call('control', { action: 'next' });
    reply.data.stop;
    reply = await server.call('control')
  ) {
    stops.push(reply.data.stop);
  }
  const hits = stops.filter((stop) => stop?.reason === 'breakpoint');
  expect(hits.map((stop) => stop?.line)).toEqual(Array(3).fill(at('first').line));
  expect(new Set(hits.map((stop) => stop?.thread)).size).toBe(3);
});

test('a deadlock shows both stacks and who holds each lock', async () => {
  const { server, launch, at } = await flow();
  await launch('deadlock', { stop_on_entry: true });
  await server.call('control', { timeout_ms: 100 });
  await expect
    .poll(async () => (await server.call('control', { action: 'wait', timeout_ms: 100 })).data.pending)
    .toHaveLength(2);
  const waited = await server.call('control', { action: 'wait', timeout_ms: 100 });
  expect(Object.keys(localsOf(waited))).toEqual(expect.arrayContaining(['first', 'second']));
  const { data } = await server.call('control', { action: 'pause' });
  expect(data.pending?.[0]).toMatch(/"main" waits for the lock Object@\d+, which thread "other" holds/);
  expect(data.threads?.map(({ names, stack }) => [names, stack[0]?.line])).toEqual([
    [['main'], at('second').line],
    [['other'], at('second').line],
  ]);
  expect(await evaluateAll(server, ['first == second', 'both.getCount()'])).toEqual({
    'first == second': 'false',
    'both.getCount()': expect.stringContaining('Read fields instead'),
  });
});

test('reload swaps in an edited method, and refuses what the JVM cannot take', async () => {
  const { cwd, server, launch, at } = await flow();
  const file = path.join(cwd, 'Flow.java');
  const original = readFileSync(file, 'utf8');
  const reload = (text: string) => {
    writeFileSync(file, text);
    return server.attempt('control', { action: 'reload' });
  };
  await launch('count', {
    breakpoints: [{ ...at('label'), condition: 'String.valueOf(turn).endsWith("2")' }],
  });

  expect(await reload(original.replace('"old " + turn', 'nope'))).toMatchObject({
    isError: true,
    text: expect.stringContaining('cannot find symbol'),
  });
  expect(await reload(original.replace('int total;', 'int total, more;'))).toMatchObject({
    isError: true,
    text: expect.stringContaining('Only method bodies'),
  });
  const edited = original.replace('"old "', '"new "').replace('total += amount', 'total += 2 * amount');
  expect(await reload(edited)).toMatchObject({ isError: false, text: expect.stringContaining('Flow') });

  const next = await server.call('control');
  expect(localsOf(next)).toEqual({ turn: '12' });
  expect(next.data.output).toMatch(/^old 2\nnew 3\n/);
  // Inner had not been loaded at the reload.
  const late = 'Flow flow = new Flow(); flow.new Inner().add(4); flow.total';
  expect(await evaluateAll(server, [late])).toEqual({ [late]: '8' });
});
