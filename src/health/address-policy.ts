// Where Breakwater may connect at a caller's request: anywhere but a cloud's metadata service or a link-local address.
import { lookup } from 'node:dns/promises';
import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';
import { badInput, messageOf, type BreakwaterError } from '../protocol/errors.js';
import { byDeadline } from '../support/deadline.js';
import { clip } from '../support/text.js';

/** All addresses of a name. */
export type Resolver = (name: string) => Promise<string[]>;

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const LOOKUP_TIMEOUT_MS = 10_000;
const METADATA_NAME =
  /^(?:metadata|instance-data)(?:\.[\w.-]+\.internal)?$|^metadata\.(?:goog|internal|tencentyun\.com)$/;
/** The metadata services outside the link-local ranges: Alibaba, Azure, Oracle, and AWS and Google over IPv6. */
const METADATA_RANGES = [
  '100.100.100.200/32',
  '168.63.129.16/32',
  '192.0.0.192/32',
  'fd00:ec2::/32',
  'fd20:ce::254/128',
].map((range) => ipaddr.parseCIDR(range));
/** IPv6 ranges that carry an IPv4 address, and the byte where it starts: compatible, mapped, translated, NAT64, 6to4. */
const CARRIERS = Object.entries({
  '::/96': 12,
  '::ffff:0:0/96': 12,
  '::ffff:0:0:0/96': 12,
  '64:ff9b::/32': 12,
  '2002::/16': 2,
}).map(([range, offset]) => ({ range: ipaddr.parseCIDR(range), offset }));

const systemResolver: Resolver = async (name) =>
  (await lookup(name, { all: true })).map(({ address }) => address);

function isIn(address: Address, range: [Address, number]): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}

function isForbidden(address: Address): boolean {
  if (address.range() === 'linkLocal' || METADATA_RANGES.some((range) => isIn(address, range))) return true;
  const offset = CARRIERS.find(({ range }) => isIn(address, range))?.offset;
  return (
    offset !== undefined && isForbidden(ipaddr.fromByteArray(address.toByteArray().slice(offset, offset + 4)))
  );
}

function refusal(what: string): BreakwaterError {
  return badInput(
    `${what} is refused: Breakwater never connects to cloud metadata or link-local addresses. ` +
      'Give the address that the program listens on, such as 127.0.0.1.',
  );
}

/** As the resolver would read it: without brackets or a final dot, and with decimal, octal and hex forms undone. */
function canonical(host: string): string {
  const bare = host.trim().replace(/^\[(.*)\]$/, '$1');
  if (ipaddr.IPv6.isValid(bare)) return bare;
  const name = /[/:@?#\\]/.test(bare) ? '' : domainToASCII(bare).replace(/\.+$/, '');
  if (name === '') {
    throw badInput(
      'The host is not a name or an address. Give it alone, without scheme or port: localhost, 10.0.0.5.',
    );
  }
  return name;
}

/**
 * Every address of the host, IPv4 first. One forbidden address refuses the whole name.
 * A refusal is an `input` error; the resolver's own failure is passed on as it is.
 */
export async function checkedAddresses(
  host: string,
  resolver = systemResolver,
): Promise<[string, ...string[]]> {
  const name = canonical(host);
  if (METADATA_NAME.test(name)) throw refusal(name);
  const isLiteral = ipaddr.isValid(name);
  const addresses = (isLiteral ? [name] : await resolver(name)).map((address) => ipaddr.parse(address));
  const forbidden = addresses.find(isForbidden);
  if (forbidden) throw refusal(isLiteral ? name : `${name} (${forbidden.toString()})`);
  const [first, ...rest] = addresses.sort((a, b) => a.kind().localeCompare(b.kind())).map(String);
  if (first === undefined) throw new Error(`${name} has no address`);
  return [first, ...rest];
}

/** The address to connect to, in place of the name: a second lookup could give another answer. */
export async function checkedAddress(host: string, resolver = systemResolver): Promise<string> {
  const resolveOrExplain: Resolver = async (name) => {
    try {
      const addresses = await byDeadline(resolver(name), LOOKUP_TIMEOUT_MS, () => new Error('no answer'));
      if (addresses.length === 0) throw new Error('it has no address');
      return addresses;
    } catch (error) {
      throw badInput(
        `Cannot resolve ${clip(name, 100)} (${messageOf(error)}). Check its spelling, or give an IP address.`,
      );
    }
  };
  return (await checkedAddresses(host, resolveOrExplain))[0];
}
