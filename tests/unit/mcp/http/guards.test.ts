import { expect, test } from 'vitest';
import { checkSource, isLoopback } from '../../../../src/mcp/http/guards.js';

test.each([
  ['127.0.0.1', { host: 'localhost:1', origin: 'http://localhost:6274' }, true],
  ['::1', { host: '[::1]:1' }, true],
  ['127.0.0.1', {}, false],
  ['127.0.0.1', { host: '10.0.0.5:1' }, false],
  ['127.0.0.1', { host: 'localhost.other.test' }, false],
  ['0.0.0.0', { host: '10.0.0.5:1' }, true],
  ['0.0.0.0', { host: 'box.test:1', origin: 'https://box.test' }, true],
  ['0.0.0.0', { host: 'other.test:1' }, false],
  ['0.0.0.0', { host: '10.0.0.5:1', origin: 'http://10.0.0.6' }, false],
])('listening on %s, %j is let in: %s', (host, headers, admitted) => {
  expect(checkSource(headers, { host, allowedHosts: ['Box.test'] })?.status).toBe(admitted ? undefined : 403);
});

test('knows loopback', () => {
  const hosts = [
    'localhost',
    '127.0.0.2',
    '::1',
    '::ffff:127.0.0.1',
    '0.0.0.0',
    '::',
    '10.0.0.5',
    'box.test',
  ];
  expect(hosts.filter(isLoopback)).toEqual(hosts.slice(0, 4));
});
