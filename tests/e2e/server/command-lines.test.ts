import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { project, startServer } from '../../support/server.js';

const SHOW = `const input = require('fs').readFileSync('/dev/stdin', 'utf8');
const seen = { args: process.argv.slice(2), a: process.env.A, input };
console.log(JSON.stringify(seen));
console.error('warning');
`;

async function open() {
  const cwd = project({
    'sub dir/show.js': SHOW,
    'sub dir/in.txt': 'from file',
    'sub dir/vars.sh': 'export A=sourced\n',
  });
  const server = await startServer();
  const launch = (line: string, args = {}) =>
    server.attempt('launch', { command: `cd 'sub dir' && ${line}`, cwd, ...args });
  return { ...server, cwd, launch };
}

test('quotes, variables, globs, cd and redirections mean what they do in a shell', async () => {
  const { call, launch } = await open();
  const line = `A="x $B" node show.js 'a b' "$B" *.txt $(echo sub) < in.txt 2>&1 | tail -n 2 | head -n 1`;
  const stop = await launch(line, { env: { B: 'b c' }, breakpoints: ['sub dir/show.js:3'] });
  expect(stop.text).toMatch(/paused: breakpoint 1 .*sub dir\/show\.js:3/);
  const end = await call('control');
  expect(JSON.parse(end.data.output!)).toEqual({
    args: ['a b', 'b c', 'in.txt', 'sub'],
    a: 'x b c',
    input: 'from file',
  });
  expect(end.data.reaped).toBeUndefined();
});

test('earlier commands, producers, env and bash -c are honoured', async () => {
  const { cwd, launch } = await open();
  const piped = await launch('. ./vars.sh && echo built; printf piped | node show.js 2>/dev/null');
  expect(piped.data.output).toBe('built\n{"args":[],"a":"sourced","input":"piped"}\n');
  const wrapped = await launch(`bash -c "env A=1 node show.js > out.txt <<< hi"`);
  expect(wrapped.data.output).toBe('warning\n');
  expect(readFileSync(path.join(cwd, 'sub dir/out.txt'), 'utf8')).toBe(
    '{"args":[],"a":"1","input":"hi\\n"}\n',
  );
});

test('what cannot be honoured is refused, with the corrected call', async () => {
  const { launch } = await open();
  for (const [line, advice] of [
    ['sudo node show.js', `launch {command: "cd 'sub dir' && node show.js"}`],
    ['nice sudo -u nobody node show.js | cat', `launch {command: "cd 'sub dir' && nice node show.js | cat"}`],
    ['cd nowhere && node show.js', 'cd nowhere: there is no folder'],
    ['node show.js < absent.txt', 'absent.txt: No such file'],
    ['node "show.js', 'unterminated double quote'],
    ['node absent.js; echo $?', 'absent.js does not exist'],
  ]) {
    expect(await launch(line!)).toMatchObject({ isError: true, text: expect.stringContaining(advice!) });
  }
  expect((await launch('node show.js < in.txt', { stdin: 'x' })).text).toContain('stdin would be lost');
  const failed = await launch('ls absent && node show.js');
  expect(failed).toMatchObject({
    isError: true,
    data: { state: 'failed', output: expect.stringContaining('absent') },
  });
});
