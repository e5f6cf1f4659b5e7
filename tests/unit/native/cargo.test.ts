import { expect, test } from 'vitest';
import { isCargoRun } from '../../../src/languages/native/cargo.js';

test.each([
  ['cargo run -- test', true],
  ['cargo +nightly --color never r', true],
  ['cargo test run', false],
  ['cargo nextest run', false],
])('%s is told from a wrapper', (command, expected) => {
  expect(isCargoRun(command.split(' '))).toBe(expected);
});
