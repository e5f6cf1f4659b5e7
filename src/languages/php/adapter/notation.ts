// DBGp properties in PHP's own notation.
import type { Element } from './connection.js';

const WIDTH = 160;

/** What follows the class's name, or nothing where its properties were not sent. */
type Form = (fields: Map<string, Element>, room: number) => string | undefined;

const moment: Form = (fields) => {
  const [date, zone] = [fields.get('date'), fields.get('timezone')];
  return date && zone && `(${textOf(date).replace(/\.0+$/, '')} ${textOf(zone)})`;
};
const stored: Form = (fields, room) => {
  const storage = fields.get('storage');
  return storage && ` ${preview(storage, room)}`;
};

/** Xdebug does not name an object's ancestors, so a Throwable is known by its properties. */
const thrown: Form = (fields, room) => {
  const message = fields.get('message');
  return message && fields.has('trace') && fields.has('previous') ? `(${preview(message, room)})` : undefined;
};

/** The classes that are not shown by their properties. */
const TYPES: Partial<Record<string, Form>> = {
  Closure: () => '',
  DateTime: moment,
  DateTimeImmutable: moment,
  ArrayObject: stored,
  ArrayIterator: stored,
};

export function textOf({ attributes, text = '' }: Element): string {
  return attributes.encoding === 'base64' ? Buffer.from(text, 'base64').toString() : text;
}

export function sizeOf(property: Element): number {
  return Number(property.attributes.numchildren ?? 0);
}

export function typeOf({ attributes }: Element): string | undefined {
  return attributes.classname ?? attributes.type;
}

/** An inherited private property is named `*Parent*name`. */
export function nameOf({ attributes }: Element): string {
  return (attributes.name ?? '').replace(/^\*.*\*/, '');
}

export function preview(property: Element, room = WIDTH): string {
  const text = textOf(property);
  switch (property.attributes.type) {
    case 'string':
      return quoted(property, room);
    case 'bool':
      return String(text === '1');
    case 'float':
      return /^-?\d+$/.test(text) ? `${text}.0` : text;
    case 'null':
    case 'uninitialized':
      return property.attributes.type;
    case 'array':
      return array(property, room);
    case 'object':
      return object(property, room);
    default:
      return text;
  }
}

/** A string that is not UTF-8 is shown byte by byte. */
function quoted({ attributes, text: sent = '' }: Element, room: number): string {
  const bytes = Buffer.from(sent, attributes.encoding === 'base64' ? 'base64' : 'utf8');
  const size = Number(attributes.size);
  const decoded = utf8Of(bytes, bytes.length < size);
  const text = decoded ?? bytes.toString('latin1');
  const shown = text.slice(0, room);
  let literal = JSON.stringify(shown).replaceAll('\\u0000', '\\0');
  if (decoded === undefined)
    literal = literal.replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
  return shown.length < text.length || bytes.length < size ? `${literal}… (${size} bytes)` : literal;
}

/** Bytes that were `cut` may end within a character. */
function utf8Of(bytes: Buffer, cut: boolean): string | undefined {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes, { stream: cut });
  } catch {
    return undefined;
  }
}

function array(property: Element, room: number): string {
  if (property.attributes.recursive) return '*RECURSION*';
  const items = property.property ?? [];
  if (items.length === 0 && sizeOf(property) > 0) return `array(${sizeOf(property)})`;
  const isList = items.every((item, index) => nameOf(item) === String(index));
  const key = (name: string): string =>
    isList ? '' : `${/^-?\d+$/.test(name) ? name : JSON.stringify(name)} => `;
  return `[${listing(items, sizeOf(property), room, key)}]`;
}

function object(property: Element, room: number): string {
  const name = (typeOf(property) ?? '').replace(/^.*\\/, '');
  const all = property.property ?? [];
  if (property.attributes.facet?.includes('enum') && all[0]) return `${name}::${textOf(all[0])}`;
  const known = (TYPES[typeOf(property) ?? ''] ?? thrown)(
    new Map(all.map((field) => [nameOf(field), field])),
    room,
  );
  if (known !== undefined) return name + known;
  const fields = all.filter((field) => !field.attributes.facet?.includes('static'));
  const size = sizeOf(property) - (all.length - fields.length);
  return `${name} {${all.length === 0 && size > 0 ? '…' : listing(fields, size, room, (field) => `${field}: `)}}`;
}

function listing(items: Element[], size: number, room: number, label: (name: string) => string): string {
  const shown: string[] = [];
  let left = room;
  for (const item of items) {
    if (left <= 0) break;
    const text = label(nameOf(item)) + preview(item, Math.max(20, Math.min(left, WIDTH / 2)));
    shown.push(text);
    left -= text.length + 2;
  }
  if (shown.length < size) shown.push(`… (${size} in all)`);
  return shown.join(', ');
}
