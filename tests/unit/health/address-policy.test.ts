// Nothing here reaches the network: the resolver and the connector are fakes.
import { expect, test, vi } from 'vitest';
import { checkedAddress } from '../../../src/health/address-policy.js';
import { checkEndpoint, type Connector } from '../../../src/health/check.js';

const resolving = (...addresses: string[]) => vi.fn(async () => addresses);
const refused = { kind: 'input', message: expect.stringContaining('metadata or link-local') };

test.each([
  '169.254.169.254',
  '169.254.0.1.',
  '2852039166',
  '0xa9fea9fe',
  '0251.0376.0251.0376',
  '169.254.43518',
  '１６９.２５４.１６９.２５４',
  '[::ffff:169.254.169.254]',
  '[::ffff:a9fe:a9fe]',
  '[::a9fe:a9fe]',
  '[64:ff9b::a9fe:a9fe]',
  '[2002:a9fe:a9fe::]',
  '[fe80::1]',
  '[fd00:ec2::254]',
  '100.100.100.200',
  '168.63.129.16',
  'metadata.google.internal',
  'METADATA.Google.Internal.',
  'metadata',
  'instance-data.ec2.internal',
])('refuses %s without a lookup or a connection', async (host) => {
  const resolver = resolving('127.0.0.1');
  const connector = vi.fn(async () => 200);
  await expect(checkedAddress(host, resolver)).rejects.toMatchObject(refused);
  await expect(
    checkEndpoint(`http://${host}/`, { timeoutMs: 60_000, resolver, connector }),
  ).rejects.toMatchObject(refused);
  expect(resolver).not.toHaveBeenCalled();
  expect(connector).not.toHaveBeenCalled();
});

test('refuses a name when any of its addresses is forbidden', async () => {
  const resolver = resolving('10.0.0.5', 'fe80::1%eth0');
  const connector = vi.fn(async () => 200);
  await expect(checkedAddress('app.test', resolver)).rejects.toMatchObject(refused);
  await expect(
    checkEndpoint('http://app.test/', { timeoutMs: 60_000, resolver, connector }),
  ).rejects.toMatchObject(refused);
  expect(connector).not.toHaveBeenCalled();
});

test.each([
  ['127.0.0.1', '127.0.0.1'],
  ['2130706433', '127.0.0.1'],
  ['::1', '::1'],
  ['[::1]', '::1'],
  ['192.168.1.9', '192.168.1.9'],
  ['metadata.app.test', '10.0.0.5'],
  ['my_service', '10.0.0.5'],
])('allows %s as %s', async (host, address) => {
  expect(await checkedAddress(host, resolving('fd12::5', '10.0.0.5'))).toBe(address);
});

test('explains a host that is malformed or unknown', async () => {
  for (const host of ['', 'app.test:5678', 'http://app.test', 'ann:pw@app.test', 'a b']) {
    await expect(checkedAddress(host, resolving('10.0.0.5'))).rejects.toThrow('without scheme or port');
  }
  await expect(
    checkedAddress('app.test', () => Promise.reject(new Error('ENOTFOUND'))),
  ).rejects.toMatchObject({
    kind: 'input',
    message: expect.stringContaining('Cannot resolve app.test'),
  });
});

test('both requests go to the address that was checked, though the name changes its answer', async () => {
  const resolver = resolving('169.254.169.254').mockResolvedValueOnce(['10.0.0.5']);
  const connector = vi.fn<Connector>(async ({ method }) => (method === 'HEAD' ? 405 : 200));
  await checkEndpoint('https://app.test:8443/up', { timeoutMs: 60_000, resolver, connector });
  const sent = { host: '10.0.0.5', servername: 'app.test', headers: { host: 'app.test:8443' } };
  expect(connector.mock.calls).toMatchObject([[sent], [sent]]);
});

test('tries the next address when one refuses the connection', async () => {
  const connector: Connector = async ({ host }) => {
    if (host === '::1') return 200;
    throw Object.assign(new Error('refused'), { code: 'ECONNREFUSED' });
  };
  const options = { timeoutMs: 60_000, resolver: resolving('::1', '127.0.0.1'), connector };
  expect(await checkEndpoint('http://localhost:3000', options)).toMatchObject({ health: 'healthy' });
});

test('a lookup that outlasts the deadline leads to no connection', async () => {
  let answer!: (addresses: string[]) => void;
  const resolver = () => new Promise<string[]>((resolve) => (answer = resolve));
  const connector = vi.fn(async () => 200);
  const endpoint = await checkEndpoint('http://app.test/', { timeoutMs: 1, resolver, connector });
  expect(endpoint).toMatchObject({ health: 'unknown', error: expect.stringContaining('timed out') });
  answer(['10.0.0.5']);
  await new Promise(setImmediate);
  expect(connector).not.toHaveBeenCalled();
});
