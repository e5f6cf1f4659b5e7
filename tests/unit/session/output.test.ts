import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OUTPUT_HEAD_BYTES, OUTPUT_TAIL_BYTES } from '../../../src/protocol/messages.js';
import { OutputLog } from '../../../src/session/output-log.js';
import { readOutput, takeNew } from '../../../src/session/output-pages.js';
import { PendingOutput } from '../../../src/worker/pending-output.js';

function logOf(...parts: (string | number)[]) {
  const log = new OutputLog();
  for (const part of parts) log.append(part);
  return log;
}

const numbered = (count: number) =>
  Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

test('paging by cursor gives back every byte once, never splitting a character', () => {
  const part = fc
    .tuple(fc.constantFrom('é', '😀\n', 'abc\n', 'x'), fc.nat(9000))
    .map(([text, times]) => text.repeat(times));
  const property = fc.property(fc.array(part, { maxLength: 6 }), (parts) => {
    const log = logOf(...parts);
    let text = '';
    for (let since = 0; since < log.end;) {
      const page = readOutput(log, { since });
      expect(Buffer.byteLength(page.output)).toBeLessThan(6004);
      text += page.output;
      since = page.cursor;
    }
    expect(text === parts.join('')).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test('a report shows the end, and the next read starts with what it left out', () => {
  const log = logOf(numbered(100));
  expect(takeNew(log, { bytes: 600, lines: 2 })).toEqual({
    output: 'line 99\nline 100\n',
    note: expect.stringContaining('since: 0'),
  });
  expect(takeNew(log, { bytes: 600, lines: 2 })).toEqual({});
  expect(readOutput(log, {}).output).toBe(numbered(100));
  expect(readOutput(log, {}).output).toBe('');
});

test('of a flood, the start and the end are kept and the rest is counted', () => {
  const pending = new PendingOutput();
  const chunk = Buffer.from(`${'x'.repeat(1023)}\n`);
  for (let turn = 0; turn < 10_000; turn++) pending.add(chunk);
  const log = logOf(...pending.take());
  expect(log.end).toBe(10_000 * 1024);
  expect(readOutput(log, { since: OUTPUT_HEAD_BYTES }).dropped).toBe(
    log.end - OUTPUT_HEAD_BYTES - OUTPUT_TAIL_BYTES,
  );
});

test('a character cut between two reads is joined, and invalid bytes are replaced', () => {
  const pending = new PendingOutput();
  pending.add(Buffer.from([0xff, 0xc3]));
  const first = pending.take();
  pending.add(Buffer.from([0xa9]));
  expect([...first, ...pending.take()].join('')).toBe('\uFFFDé');
});

test('grep and tail search all that is kept', () => {
  const log = logOf(`${numbered(100)}cost (a+b\n`);
  expect(readOutput(log, { tail: 1 }).output).toBe('cost (a+b\n');
  expect(readOutput(log, { grep: '^line 9.$', tail: 2 }).output).toBe('line 98\nline 99\n');
  expect(readOutput(log, { grep: '(a+b' }).output).toBe('cost (a+b\n');
  expect(readOutput(log, { grep: 'absent' }).note).toContain('None of 101 lines');
  expect(() => readOutput(log, { since: 1e6 })).toThrow('only 802 bytes');
});

test('a pattern that backtracks for ever is stopped', () => {
  expect(() => readOutput(logOf(`${'a'.repeat(60)}!`), { grep: '^(a+)+$' })).toThrow('simpler');
});

test('grep shows the text around each match in a long line, and tail its end', () => {
  const items = Array.from({ length: 3000 }, (_, id) => ({
    id,
    state: id % 100 === 40 ? 'FAILED' : 'ok é😀',
  }));
  const log = logOf(`${JSON.stringify(items)}\n`);
  let text = '';
  for (let since = 0; since < log.end;) {
    const page = readOutput(log, { grep: 'FAILED', since });
    text += page.output;
    since = page.cursor;
  }
  expect(text.match(/"id":\d*40,"state":"FAILED"/g)).toHaveLength(30);
  expect(text).not.toContain('\uFFFD');
  expect(readOutput(log, { tail: 1 })).toMatchObject({
    output: expect.stringMatching(/2999.*\]\n$/),
    note: expect.any(String),
  });

  const bar = logOf(`${Array.from({ length: 2000 }, (_, at) => `\r${at}/2000`).join('')} FAILED\n`);
  expect(readOutput(bar, { tail: 1 }).output).toBe('1999/2000 FAILED\n');
  expect(readOutput(bar, { grep: 'FAILED' }).output).toBe('1999/2000 FAILED\n');
  expect(readOutput(bar, { since: 0 }).output.split('\r')).toHaveLength(201);
});

test('a secret in the output is masked however it is cut', () => {
  const body = `${'Qx7Z'.repeat(16)}\n`.repeat(30);
  const edge = (word: string) => `-----${word} PRIVATE` + ' KEY-----\n';
  const text = `é before\n${edge('BEGIN')}${body}${edge('END')}password: \x1b[32m'Qx7Z Qx7Z'\x1b[39m\nafter\n`;
  const property = fc.property(fc.nat(text.length), fc.integer({ min: 1, max: 40 }), (cut, lines) => {
    const log = new OutputLog(true);
    log.append(text.slice(0, cut));
    const pages = [takeNew(log, { bytes: 600, lines })];
    log.append(text.slice(cut));
    pages.push(takeNew(log, { bytes: cut + 1, lines }));
    const queries = [{ since: cut }, { tail: lines }, { grep: 'Z', tail: lines }, { grep: '.', since: cut }];
    pages.push(...queries.map((query) => readOutput(log, query)));
    expect(JSON.stringify(pages)).not.toMatch(/Qx7|x7Z/);
    expect(readOutput(log, { since: 0 }).output).toMatch(/^é before\n[^]*\nafter\n$/);
  });
  fc.assert(property, { seed: 1, numRuns: 80 });
});
