import { expect, test } from 'vitest';
import { Declarations } from '../../../src/languages/php/declarations.js';
import { project } from '../../support/server.js';

test("finds the project's functions by any ending of their full names", () => {
  const root = project({
    'src/Cart.php':
      '<?php\nnamespace Shop;\nfinal class Cart\n{\n    public static function total() {}\n}\nfunction total() {}\nfunction subtotal() {}\n',
    'vendor/lib.php': '<?php\nfunction total() {}\n',
  });
  const names = (name: string) => new Declarations([root]).find(name).map((found) => found.names[0]);
  expect(names('total')).toEqual(['Shop\\Cart::total', 'Shop\\total']);
  expect(names('cart::TOTAL')).toEqual(['Shop\\Cart::total']);
  expect(names('Shop\\total')).toEqual(['Shop\\total']);
  expect(names('art::total')).toEqual([]);
});
