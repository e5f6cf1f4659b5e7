import { expect, test } from 'vitest';
import { parseGoCommand } from '../../../src/languages/go/command/parse.js';

test.each([
  ['run . -v x', { targets: ['.'], args: ['-v', 'x'] }],
  [
    'run -race --tags a a.go b.go c d.go',
    { buildFlags: ['-race', '-tags=a'], targets: ['a.go', 'b.go'], args: ['c', 'd.go'] },
  ],
  ['-C sub run -mod=mod ./cmd', { folder: 'sub', buildFlags: ['-mod=mod'], targets: ['./cmd'] }],
  ['test', { targets: ['.'], args: [] }],
  [
    'test -run A/b -v ./a ./b -test.count=2',
    { targets: ['./a', './b'], args: ['-test.run=A/b', '-test.v', '-test.count=2'] },
  ],
  ['test ./a -race -golden dir', { buildFlags: ['-race'], targets: ['./a'], args: ['-golden', 'dir'] }],
  ['test -golden dir', { targets: ['.'], args: ['-golden', 'dir'] }],
  ['test . -args -v x', { args: ['-v', 'x'] }],
  ['test -cover -timeout 5s -json .', { ignored: ['-cover', '-timeout', '-json'], buildFlags: [], args: [] }],
])('go %s', (line, expected) => {
  expect(parseGoCommand(line.split(' '))).toMatchObject(expected);
});

test.each([
  ['run', 'needs a package'],
  ['test -run', '-run needs a value'],
  ['test -c', 'runs nothing'],
  ['run example.com/tool@v1', 'go install -gcflags'],
])('go %s is refused', (line, words) => {
  expect(() => parseGoCommand(line.split(' '))).toThrow(words);
});
