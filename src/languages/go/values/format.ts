// Delve's values as one line of Go.
import { StringDecoder } from 'node:string_decoder';
import { VALUE_LIMITS } from '../../shared/limits.js';
import { Flag, hex, Kind, type Value } from '../delve/api.js';
import { KNOWN_TYPES, PLAIN_ERRORS } from './known-types.js';
import { bytesOf, childrenOf, entriesOf, field, inner } from './parts.js';

/** A type or function name without its import paths: `cart.Item` for `example.com/shop/cart.Item`. */
export function shortName(name: string): string {
  return name
    .replace(/[\w.~%-]+\//g, '')
    .replaceAll('go.shape.', '')
    .replaceAll('interface {}', 'any');
}

/** With `isCut`, the last character may be in two parts, and is then left out. */
export function quote(bytes: Buffer, isCut: boolean): string {
  const decoder = new StringDecoder();
  const text = isCut ? decoder.write(bytes) : decoder.end(bytes);
  const escape = (character: string): string => `\\x${character.charCodeAt(0).toString(16)}`;
  const quoted = text.includes('\uFFFD')
    ? JSON.stringify(bytes.toString('latin1')).replace(/[\x80-\xff]/g, escape)
    : JSON.stringify(text);
  return quoted.replace(/\\(\\|u00)/g, (whole, rest) => (rest === 'u00' ? '\\x' : whole));
}

/** About `room` characters at most. Without `typed`, the type is left out, as Go does for a literal's elements. */
export function format(value: Value, room = VALUE_LIMITS.valueChars, typed = true): string {
  if (value.unreadable) {
    return value.flags & Flag.inRegisters
      ? '<in a register until the next line>'
      : `<unreadable: ${value.unreadable}>`;
  }
  const type = shortName(value.type);
  switch (value.kind) {
    case Kind.invalid:
      return 'nil';
    case Kind.string:
      return formatString(value, room);
    case Kind.array:
    case Kind.slice:
      return formatList(value, typed ? type : '', room);
    case Kind.map:
      return formatMap(value, typed ? type : '', room);
    case Kind.struct:
      return formatStruct(value, typed ? type : '', room);
    case Kind.interface:
      return formatInterface(value, room);
    case Kind.pointer:
    case Kind.unsafePointer:
      return formatPointer(value, room, typed);
    case Kind.chan:
      return formatChannel(value, type);
    case Kind.func:
      return formatFunction(value, room);
    case Kind.complex64:
    case Kind.complex128: {
      const [real, imaginary] = childrenOf(value);
      return `(${real?.value ?? ''}+${imaginary?.value ?? ''}i)`.replace('+-', '-');
    }
    default:
      return value.value;
  }
}

const lines = new WeakMap<Value, string>();

/** At the usual length. It is kept, since a value is first judged by its line and then shown. */
export function lineOf(value: Value): string {
  const line = lines.get(value) ?? format(value);
  lines.set(value, line);
  return line;
}

/** A call's results: none, one, or a list in brackets. */
export function formatResults(values: Value[]): string | undefined {
  const parts = values.map((value) => format(value, VALUE_LIMITS.valueChars / values.length));
  return parts.length > 1 ? `(${parts.join(', ')})` : parts[0];
}

function formatString(value: Value, room: number): string {
  const bytes = bytesOf(value);
  const shown = bytes.subarray(0, bytes.length <= room ? undefined : Math.max(room - 20, 24));
  return shown.length < value.len ? `${quote(shown, true)}… (len ${value.len})` : quote(shown, false);
}

/** As many items as fit, and whether that was all `total` of them. */
function fit<T>(
  items: T[],
  total: number,
  room: number,
  show: (item: T, room: number) => string,
): { text: string; whole: boolean } {
  const parts: string[] = [];
  let left = room - 16;
  for (const item of items) {
    if (left <= 0) break;
    const part = show(item, parts.length === total - 1 ? left : Math.max(left / 2, 40));
    if (part.length > left + 16 && parts.length > 0) break;
    parts.push(part);
    left -= part.length + 2;
  }
  const whole = parts.length >= total;
  return { text: `{${[...parts, ...(whole ? [] : ['…'])].join(', ')}}`, whole };
}

function formatList(list: Value, type: string, room: number): string {
  if (list.kind === Kind.slice && list.base === 0 && list.len === 0) return type ? `${type}(nil)` : 'nil';
  const items = childrenOf(list);
  const size = ` (len ${list.len})`;
  if (items[0]?.type === 'uint8') {
    const bytes = Buffer.from(items.map((item) => Number(item.value)));
    if (/^[\t\n\r -~]+$/.test(bytes.toString('latin1'))) {
      return `${type.replace('uint8', 'byte')}(${quote(bytes, false)}${items.length < list.len ? `…)${size}` : ')'}`;
    }
  }
  const { text, whole } = fit(items, list.len, room - type.length, (item, left) => format(item, left, false));
  return type + text + (whole ? '' : size);
}

function formatMap(map: Value, type: string, room: number): string {
  if (map.base === 0 && map.len === 0) return type ? `${type}(nil)` : 'nil';
  const sorted = entriesOf(map)
    .map(([key, value]) => ({ key: format(key, 60, false), value }))
    .sort((a, b) => Number(a.key) - Number(b.key) || (a.key < b.key ? -1 : 1));
  const { text, whole } = fit(
    sorted,
    map.len,
    room - type.length,
    ({ key, value }, left) => `${key}: ${format(value, left - key.length, false)}`,
  );
  return type + text + (whole ? '' : ` (len ${map.len})`);
}

function formatStruct(struct: Value, type: string, room: number): string {
  const known = KNOWN_TYPES[struct.type]?.(struct, (part) => format(part, room - type.length));
  if (known !== undefined) return known;
  const all = childrenOf(struct);
  const fields = all.filter(({ name }) => name !== '_');
  const prefix = type.startsWith('struct {') ? '' : type;
  const total = all.length === 0 ? struct.len : fields.length;
  const show = (item: Value, left: number): string => `${item.name}: ${format(item, left, false)}`;
  return prefix + fit(fields, total, room - prefix.length, show).text;
}

/** A closure's children are the variables that it has captured. */
function formatFunction(func: Value, room: number): string {
  if (!func.value) return 'nil';
  const [name, captured] = [`func ${shortName(func.value)}`, childrenOf(func)];
  if (captured.length === 0) return name;
  const show = (item: Value, left: number): string => `${item.name}: ${format(item, left)}`;
  return `${name} ${fit(captured, captured.length, room - name.length, show).text}`;
}

function formatInterface(value: Value, room: number): string {
  const held = inner(value);
  if (!held) return 'nil';
  const type = shortName(held.type);
  if (held.onlyAddr) return `${type}(…)`;
  const message = PLAIN_ERRORS.has(held.type) ? inner(held)?.children?.[0] : undefined;
  if (message) return `error(${format(message, room)})`;
  // An interface that holds a nil pointer is not nil: a classic surprise, so the type must show.
  if (held.kind === Kind.pointer && !inner(held)) return `(${type})(nil)`;
  const isNamedScalar = (held.kind < Kind.array || held.kind === Kind.string) && type.includes('.');
  return isNamedScalar ? `${type}(${format(held, room)})` : format(held, room);
}

function formatPointer(pointer: Value, room: number, typed: boolean): string {
  const target = inner(pointer);
  if (!target) return 'nil';
  const opaque = target.onlyAddr || target.unreadable !== '' || pointer.kind === Kind.unsafePointer;
  return opaque ? `(${shortName(pointer.type)})(${hex(target.addr)})` : `&${format(target, room - 1, typed)}`;
}

function formatChannel(channel: Value, type: string): string {
  if (channel.base === 0) return `(${type})(nil)`;
  const [length, capacity, closed] = ['qcount', 'dataqsiz', 'closed'].map(
    (name) => field(channel, name)?.value,
  );
  if (length === undefined) return type;
  return `${type} (len ${length}, cap ${capacity ?? '?'}${closed === '0' ? '' : ', closed'})`;
}
