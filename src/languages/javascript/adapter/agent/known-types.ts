// Types that keep what matters behind getters, or beneath a heap of internals. A new one is one row.
import { descriptorOf, prototypeNamed } from './reflect.js';

export interface KnownType {
  /** The name of the class, or of one that the value's class extends. */
  name: string;
  /**
   * What tells it from a class of the program's with that name, whose getters must not run: the class that it
   * extends. Without one, it must be a web interface, which has a `Symbol.toStringTag` of its own.
   */
  base?: string;
  /** The property that says it all in one text. */
  text?: string;
  /** The properties to show. Those that are null or empty are left out. */
  fields?: string[];
  /** Its members are the pairs from `entries()`, or the values from `item(index)`. */
  holds?: 'entries' | 'items';
  /** Frameworks add to it, so its own properties follow the fields. */
  open?: boolean;
}

/** The first row that fits is taken. */
const KNOWN_TYPES: KnownType[] = [
  { name: 'URL', text: 'href', fields: ['origin', 'pathname', 'searchParams', 'hash'] },
  { name: 'URLSearchParams', holds: 'entries' },
  { name: 'Headers', holds: 'entries' },
  { name: 'FormData', holds: 'entries' },
  { name: 'Request', fields: ['method', 'url', 'headers', 'bodyUsed'] },
  { name: 'Response', fields: ['status', 'statusText', 'url', 'headers', 'bodyUsed'] },
  { name: 'Blob', fields: ['size', 'type'] },
  { name: 'AbortSignal', fields: ['aborted', 'reason'] },
  {
    name: 'IncomingMessage',
    base: 'Readable',
    fields: ['method', 'url', 'statusCode', 'params', 'body', 'headers'],
    open: true,
  },
  {
    name: 'ServerResponse',
    base: 'Stream',
    fields: ['statusCode', 'headersSent', 'writableEnded'],
    open: true,
  },
  { name: 'ClientRequest', base: 'Stream', fields: ['method', 'host', 'path'], open: true },
  { name: 'Element', base: 'Node', text: 'outerHTML', fields: ['tagName', 'attributes', 'childNodes'] },
  { name: 'CharacterData', base: 'Node', text: 'data' },
  { name: 'Attr', base: 'Node', fields: ['name', 'value'] },
  { name: 'Document', base: 'Node', fields: ['documentElement'] },
  { name: 'DocumentFragment', base: 'Node', fields: ['childNodes'] },
  { name: 'NodeList', holds: 'items' },
  { name: 'HTMLCollection', holds: 'items' },
  { name: 'NamedNodeMap', holds: 'items' },
];

/** A value of a known type. It is read by that type's own getters and methods, past those of a subclass. */
export class KnownValue {
  private constructor(
    readonly type: KnownType,
    private readonly prototype: object,
    private readonly object: object,
  ) {}

  static of(object: object): KnownValue | undefined {
    const parent = Object.getPrototypeOf(object) as object | null;
    if (!parent) return undefined;
    if (!rows.has(parent)) rows.set(parent, findRow(object));
    const row = rows.get(parent);
    return row && new KnownValue(row.type, row.prototype, object);
  }

  /** Nothing if the getter refuses the object, as it does a prototype or a mock. */
  read(key: string): unknown {
    const own = descriptorOf(this.object, key);
    if (own) return own.value;
    try {
      return Reflect.get(this.prototype, key, this.object);
    } catch {
      return undefined;
    }
  }

  call(method: string, ...args: unknown[]): unknown {
    try {
      return Reflect.apply(Reflect.get(this.prototype, method) as () => unknown, this.object, args);
    } catch {
      return undefined;
    }
  }
}

interface Row {
  type: KnownType;
  prototype: object;
}

/** By the value's own prototype. */
const rows = new WeakMap<object, Row | undefined>();

function findRow(object: object): Row | undefined {
  for (const type of KNOWN_TYPES) {
    const prototype = prototypeNamed(object, type.name);
    if (!prototype) continue;
    const genuine = type.base
      ? prototypeNamed(prototype, type.base)
      : descriptorOf(prototype, Symbol.toStringTag);
    if (genuine) return { type, prototype };
  }
  return undefined;
}
