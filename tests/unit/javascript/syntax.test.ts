import { expect, test } from 'vitest';
import { namePath } from '../../../src/languages/javascript/adapter/placement.js';
import { outlineOf } from '../../../src/languages/javascript/adapter/syntax.js';

test.each([
  ['function f() {}', 'f'],
  ['export const f = async () => {}', 'f'],
  ['class A { #m() {} }', 'A.#m'],
  ['var A = class { static m = () => {} }', 'A.m'],
  ['const o = { inner: { m() {} } }', 'o.inner.m'],
  ['A.prototype.m = function () {}', 'A.m'],
  ['module.exports = function named() {}; return', 'module.exports.named'],
  ['const f = __name((x) => x, "f")', 'f'],
  ['run(function callback() {})', 'callback'],
])('%s is named %s', (source, name) => {
  expect(outlineOf(source).functions.map(({ path }) => path.join('.'))).toEqual([name]);
});

test('parameters are found through patterns', () => {
  expect(outlineOf('(a, { b, c: [d] = [] }, ...e) => 1').functions[0]?.parameters).toEqual([
    'a',
    'b',
    'd',
    'e',
  ]);
});

test('text that does not parse has an empty outline', () => {
  expect(outlineOf('const = ;')).toMatchObject({ functions: [], handlers: [], statements: [] });
});

test.each(['Cart.total', 'Cart#total', 'Cart.prototype.total()'])('%s names a method', (name) => {
  expect(namePath(name)).toEqual(['Cart', 'total']);
});
