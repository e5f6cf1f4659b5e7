import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { TOOLS } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { built, DEBUGGERS, marked } from './support.js';

const CATCH2_3 = path.join(TOOLS, 'catch2');
const CATCH2 = [
  { version: 2, library: '/usr/lib/libCatch2WithMain.a', flags: ['-lCatch2WithMain'] },
  {
    version: 3,
    library: `${CATCH2_3}/lib/libCatch2.a`,
    flags: [`-I${CATCH2_3}/include`, `-L${CATCH2_3}/lib`, '-lCatch2Main', '-lCatch2'],
  },
];

const OVERFLOWS = `#include <stdlib.h>
int scale(int a, int b) {
  return a * b;
}
static void drop(char *p) {
  free(p);
}
int main(int count, char **words) {
  char *p = malloc(8);
  scale(1 << 30, count + 3);
  drop(p);
  return p[1];
}
`;

describe.each(DEBUGGERS)('%s', (name) => {
  needs('g++', name === 'gdb' ? 'gdb 14' : 'lldb-dap');

  test('GoogleTest stops once at each failure, and where an exception that fails a test is thrown', async () => {
    needs('/usr/include/gtest/gtest.h');
    const { server, launch } = await built('google.cpp', name, ['-lgtest', '-lgtest_main']);
    const thrown = await launch();
    expect(thrown.data.stop).toMatchObject({
      line: marked('google.cpp', 'throws').line,
      test: 'Sum.Throws',
      exception: { type: 'std::out_of_range' },
    });
    expect(localsOf(thrown)).toEqual({ items: '[1]' });
    expect((await server.call('control')).data.stop).toMatchObject({
      line: marked('google.cpp', 'true').line,
      exception: { expected: 'true', actual: 'false' },
    });
    const unequal = await server.call('control');
    expect(unequal.data.stop).toMatchObject({
      line: marked('google.cpp', 'equal').line,
      test: 'Small/Sums.Total/1',
    });
    expect(unequal.text).toMatch(/Which is: 5[^]*Which is: 6[^]*first is 1/);
    expect((await server.call('control')).data.exit).toEqual({ code: 1 });
  });

  test.for(CATCH2)('Catch2 $version stops likewise', async ({ library, flags }) => {
    needs(library);
    const { server, launch } = await built('catch.cpp', name, flags);
    const unequal = await launch();
    expect(unequal.data.stop).toMatchObject({
      line: marked('catch.cpp', 'equal').line,
      test: 'the third item',
      exception: { message: 'REQUIRE( third(items) == 4 )\nwith expansion: 3 == 4' },
    });
    expect(localsOf(unequal)).toMatchObject({ items: '[1, 2, 3]' });
    for (const printed of ['first is 1', 'of three', 'a clue'])
      expect(unequal.data.output).toContain(printed);
    expect((await server.call('control')).data.stop).toMatchObject({
      line: marked('catch.cpp', 'throws').line,
      test: 'too few',
      exception: { type: 'std::out_of_range' },
    });
    expect((await server.call('control')).data.exit).toEqual({ code: 2 });
  });

  test('a Rust test that returns Err stops once, at its ? where it has one', async () => {
    needs('rustc');
    const { server, launch } = await built('errors.rs', name, ['--test']);
    const parsing = await launch();
    expect(parsing.data.stop).toMatchObject({
      line: marked('errors.rs', 'question').line,
      test: 'tests::b_parses',
      exception: { message: 'the test returns Err(ParseIntError { kind: InvalidDigit })' },
    });
    expect(localsOf(parsing)).toMatchObject({ text: '"12a"' });
    const refused = await server.call('control');
    expect(refused.data.stop?.test).toBe('tests::c_refuses');
    expect(refused.text).toContain('no stock');
    const unequal = await server.call('control');
    expect(unequal.data.stop).toMatchObject({
      line: marked('errors.rs', 'equal').line,
      test: 'tests::d_compares',
    });
    for (const answer of ['xleftx', 'xliftx', 'a clue']) expect(unequal.text).toContain(answer);
    expect((await server.call('control')).data.exit).toEqual({ code: 101 });
  });

  test('undefined behaviour stops once, and a use after free names where it was freed', async () => {
    const { server, cwd, launch } = await built('children.c', name);
    writeFileSync(path.join(cwd, 'a.c'), OVERFLOWS);
    const overflow = await launch('', { command: 'gcc -g -fsanitize=address,undefined a.c && ./a.out' });
    expect(overflow.data.stop).toMatchObject({
      line: 3,
      exception: { type: 'UndefinedBehaviorSanitizer', message: expect.stringContaining('1073741824 * 4') },
    });
    const stale = await server.call('control');
    expect(stale.data.stop).toMatchObject({ line: 12, exception: { type: 'AddressSanitizer' } });
    expect(stale.text).toMatch(/freed by[^]*in drop .*a\.c:6/);
  });
});
