// A value's text, in the debugger's notation, made with none of the program's code.
import { types } from 'node:util';
import { clip } from '../../../../support/text.js';
import { isObject, isProxy, propertyOf, sizeOf, textProperty } from './properties.js';

const NESTING = 3;
/** Listing an object's keys takes as long as it has keys. Past this many, the list is made only now and then. */
const MANY_KEYS = 100;
const ESCAPED = /[\p{Cc}'\\]/u;
const IDENTIFIER = /^[\w$]{1,60}$/;

/** One that came from another thread is not native, and neither is one of a class written without `class`. */
function isError(object: object): boolean {
  return (
    types.isNativeError(object) || Object.getOwnPropertyDescriptor(object, 'stack')?.enumerable === false
  );
}

function isOpaque(object: object): boolean {
  return types.isPromise(object) || types.isWeakMap(object) || types.isWeakSet(object);
}

const BUILT_IN_KINDS = [
  isError,
  isOpaque,
  types.isDate,
  types.isRegExp,
  types.isBoxedPrimitive,
  types.isTypedArray,
  types.isMap,
  types.isSet,
];

interface ObjectClass {
  name: string;
  /** Its objects are of none of `BUILT_IN_KINDS`, each of which takes a call into Node to tell. */
  ordinary: boolean;
}

interface Members {
  total: number;
  text(index: number, room: number): string;
}

export class Values {
  readonly #ids = new WeakMap<object, number>();
  readonly #classes = new WeakMap<object, ObjectClass>();
  readonly #manyKeys = new WeakMap<object, { keys: string[]; usesLeft: number }>();
  /** The objects whose text is being made. */
  readonly #around: object[] = [];
  #lastId = 0;

  constructor(private readonly room: number) {}

  /** 0 for a primitive. */
  idOf(value: unknown): number {
    if (!isObject(value)) return 0;
    let id = this.#ids.get(value);
    if (id === undefined) this.#ids.set(value, (id = ++this.#lastId));
    return id;
  }

  /** A `RecordedValue`, as JSON. */
  json(value: unknown): string {
    if (typeof value === 'number' && value !== 0) return `"${value}"`;
    const text = JSON.stringify(this.text(value));
    return typeof value === 'object' && value !== null ? `[${text},${this.idOf(value)}]` : text;
  }

  text(value: unknown): string {
    if (!isObject(value)) return primitive(value, this.room);
    this.#around.length = 0;
    try {
      const text = this.#line(value, this.room * 0.8);
      return text.length > this.room ? `${text.slice(0, this.room - 1)}…` : text;
    } catch (error) {
      if (error instanceof RangeError) throw error;
      return '[unreadable]';
    }
  }

  /** As `Type: message`. */
  exception(error: unknown): string {
    return types.isNativeError(error) || textProperty(error, 'message') !== ''
      ? this.#headline(error as object, this.room * 2)
      : `thrown value: ${this.text(error)}`;
  }

  #line(value: unknown, room: number): string {
    if (!isObject(value)) return primitive(value, Math.max(Math.floor(room), 40));
    if (isProxy(value)) return '[Proxy]';
    if (typeof value === 'function') return `[Function: ${textProperty(value, 'name') || '(anonymous)'}]`;
    if (this.#around.includes(value)) return '[Circular]';
    const { name: type, ordinary } = this.#classOf(value);
    const special = ordinary ? undefined : this.#special(value, type, room);
    if (special !== undefined) return special;
    this.#around.push(value);
    const text = this.#container(value, type, ordinary, room);
    this.#around.pop();
    return text;
  }

  #special(object: object, type: string, room: number): string | undefined {
    if (isError(object)) return this.#headline(object, room);
    if (isOpaque(object)) return `${type} {…}`;
    if (types.isDate(object)) {
      const date = new Date(Date.prototype.getTime.call(object));
      return Number.isNaN(date.getTime()) ? 'Invalid Date' : date.toISOString();
    }
    if (types.isRegExp(object)) {
      const flags = Object.entries(FLAGS).filter(([, name]) => Reflect.get(RegExp.prototype, name, object));
      return `/${Reflect.get(RegExp.prototype, 'source', object)}/${flags.map(([letter]) => letter).join('')}`;
    }
    if (types.isStringObject(object))
      return `[String: ${quote(String.prototype.valueOf.call(object), room)}]`;
    if (types.isNumberObject(object)) return `[Number: ${Number.prototype.valueOf.call(object)}]`;
    if (types.isBooleanObject(object)) return `[Boolean: ${Boolean.prototype.valueOf.call(object)}]`;
    if (Object.getPrototypeOf(object) === URL.prototype)
      return `URL '${Reflect.get(URL.prototype, 'href', object)}'`;
    return undefined;
  }

  #container(object: object, type: string, plain: boolean, room: number): string {
    if (Array.isArray(object) || (!plain && types.isTypedArray(object))) {
      const total = propertyOf(object, 'length') as number;
      const { body, cut } = this.#list(
        { total, text: (index, left) => this.#own(object, index, left) },
        room,
      );
      return type === 'Array' && !cut ? `[${body}]` : `${type}(${total}) [${body}]`;
    }
    const collection = !plain && (types.isMap(object) || types.isSet(object));
    const members = collection ? this.#entries(object) : this.#properties(object);
    const { body } = this.#list(members, room);
    const label = collection ? `${type}(${members.total}) ` : `${type} `;
    return `${type === 'Object' ? '' : label}${body ? `{ ${body} }` : '{}'}`;
  }

  #list(members: Members, room: number): { body: string; cut: boolean } {
    let body = '';
    let shown = 0;
    for (; shown < members.total && body.length < room && this.#around.length <= NESTING; shown++) {
      const left = room - body.length;
      // Each member leaves room for those after it.
      const text = members.text(shown, members.total - shown > 1 ? Math.min(left, room / 2) : left);
      body = shown === 0 ? text : `${body}, ${text}`;
    }
    if (shown === members.total) return { body, cut: false };
    return { body: shown === 0 ? '…' : `${body}, …`, cut: true };
  }

  #entries(collection: object): Members {
    const isMap = types.isMap(collection);
    const entries: Iterator<[unknown, unknown], never> = (
      isMap ? Map.prototype.entries.call(collection) : Set.prototype.entries.call(collection)
    ) as never;
    return {
      total: sizeOf(collection) as number,
      text: (_index, room) => {
        const [key, value] = entries.next().value;
        return isMap ? `${this.#line(key, 30)} => ${this.#line(value, room)}` : this.#line(value, room);
      },
    };
  }

  #properties(object: object): Members {
    const keys = this.#keys(object);
    return {
      total: keys.length,
      text: (index, room) => {
        const key = keys[index] as string;
        return `${IDENTIFIER.test(key) ? key : quote(key, 40)}: ${this.#own(object, key, room)}`;
      },
    };
  }

  /** The first keys of a large object, which are all that is shown, stay the first until one of them is deleted. */
  #keys(object: object): string[] {
    const known = this.#manyKeys.get(object);
    if (known && known.usesLeft-- > 0 && known.keys.every((key) => Object.hasOwn(object, key)))
      return known.keys;
    const keys = Object.keys(object);
    if (keys.length > MANY_KEYS) {
      this.#manyKeys.set(object, {
        keys: keys.slice(0, Math.ceil(this.room / 5)),
        usesLeft: keys.length / 10,
      });
    }
    return keys;
  }

  #own(object: object, key: string | number, room: number): string {
    const found = Object.getOwnPropertyDescriptor(object, key);
    if (!found) return '<empty>';
    if ('value' in found) return this.#line(found.value, room);
    return found.get ? '[Getter]' : '[Setter]';
  }

  #classOf(object: object): ObjectClass {
    const prototype = Object.getPrototypeOf(object) as object | null;
    if (!prototype) return { name: 'Object', ordinary: true };
    let known = this.#classes.get(prototype);
    if (!known) {
      const name = textProperty(propertyOf(prototype, 'constructor'), 'name') || 'Object';
      const ordinary = prototype !== URL.prototype && !BUILT_IN_KINDS.some((isKind) => isKind(object));
      this.#classes.set(prototype, (known = { name, ordinary }));
    }
    return known;
  }

  #headline(error: object, room: number): string {
    const name = textProperty(error, 'name');
    const type = name === '' || name === 'Error' ? this.#classOf(error).name : name;
    const message = clip(textProperty(error, 'message'), Math.max(Math.floor(room), 40));
    // eslint-disable-next-line no-control-regex -- Jest colours its messages.
    return `${type}${message && ': '}${message.replace(/\u001b\[[\d;]*m/g, '').replace(/\s*\n\s*/g, ' ')}`;
  }
}

const FLAGS = { g: 'global', i: 'ignoreCase', m: 'multiline', s: 'dotAll', u: 'unicode', y: 'sticky' };

function primitive(value: unknown, room: number): string {
  if (typeof value === 'string') return quote(value, room);
  if (typeof value === 'bigint') return clip(`${value}n`, room);
  return Object.is(value, -0) ? '-0' : String(value);
}

function quote(text: string, size: number): string {
  const shown = text.length > size ? text.slice(0, size - 20) : text;
  const quoted = ESCAPED.test(shown) ? escaped(shown) : `'${shown}'`;
  return text.length > size ? `${quoted}… (${text.length} chars)` : quoted;
}

function escaped(text: string): string {
  const json = JSON.stringify(text);
  if (text.includes("'") && !text.includes('"')) return json;
  return `'${json.slice(1, -1).replace(/\\.|'/g, (part) => ({ '\\"': '"', "'": "\\'" })[part] ?? part)}'`;
}
