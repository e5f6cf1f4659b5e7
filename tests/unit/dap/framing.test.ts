import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeFrame, FrameParser } from '../../../src/dap/framing.js';

const options = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 400) };
const message = fc.record(
  { seq: fc.nat(), body: fc.string({ unit: 'grapheme' }) },
  { noNullPrototype: true },
);
const cuts = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
const banner = fc.string().filter((text) => !text.includes('Content-Length:'));

function parse(bytes: Buffer, sizes: number[]) {
  const parser = new FrameParser();
  const found: ReturnType<FrameParser['push']> = [];
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    found.push(...parser.push(bytes.subarray(at, (at += sizes[turn % sizes.length]!))));
  }
  return { found, messages: found.flatMap((each) => (each.kind === 'message' ? each.message : [])) };
}

test('messages come through however the stream is cut, with any text between them', () => {
  const property = fc.property(fc.array(fc.tuple(banner, message)), cuts, (frames, sizes) => {
    const bytes = Buffer.concat(frames.flatMap(([text, body]) => [Buffer.from(text), encodeFrame(body)]));
    expect(parse(bytes, sizes).messages).toEqual(frames.map(([, body]) => body));
  });
  fc.assert(property, options);
});

test('after any garbage, it finds the frames that follow', () => {
  const pieces = [
    'Content-Length:',
    'Content-Length: 5\r\n\r\n',
    'Content-Length: -1\r\n\r\n',
    ' 12',
    '\r\n',
    '\r\n\r\n',
    '{',
    '[]',
    'null',
  ];
  const garbage = fc.array(
    fc.oneof(
      fc.constantFrom(...pieces).map((text) => Buffer.from(text)),
      fc.uint8Array(),
    ),
    { maxLength: 8 },
  );
  const property = fc.property(garbage, message, cuts, (junk, last, sizes) => {
    // A length that lies may swallow what follows, until that many bytes have come.
    const padding = Buffer.alloc(2000, ' ');
    fc.pre(!/Content-Length: *\d{4}/.test(Buffer.concat(junk).toString('latin1')));
    expect(parse(Buffer.concat([...junk, padding, encodeFrame(last)]), sizes).messages.at(-1)).toEqual(last);
  });
  fc.assert(property, options);
});

test.for([
  ['Content-Length: abc\r\n\r\n', 'no number'],
  ['Content-Length: 99999999999\r\n\r\n', 'no number'],
  ['Content-Length: 9\r\n\r\n{"broken"', 'no JSON object'],
  ['Content-Length: 30\r\n\r\n{}', 'no JSON object'],
])('%j is named as malformed, and the next frame is kept', ([bad, cause]) => {
  const { found, messages } = parse(
    Buffer.concat([Buffer.from(bad!), encodeFrame({ seq: 1, type: 'event' })]),
    [1000],
  );
  expect(found[0]).toEqual({ kind: 'malformed', cause: expect.stringContaining(cause!) });
  expect(messages).toEqual([{ seq: 1, type: 'event' }]);
});
