import { expect, test } from 'vitest';
import { cargoArguments } from '../../../src/languages/native/cargo.js';

test.each([
  ['cargo +nightly t cart', '+nightly t --tests --message-format=json-render-diagnostics cart'],
  ['cargo test --lib cart', 'test --lib cart'],
  [
    'cargo test -- --test-threads=2 --lib',
    'test --tests --message-format=json-render-diagnostics -- --test-threads=2 --lib',
  ],
  ['cargo run -- test', 'run -- test'],
])('%s builds no documentation tests', (command, expected) => {
  expect(cargoArguments(command.split(' ')).args.join(' ')).toBe(expected);
});
