import { types } from 'node:util';
import { bytesOf } from './bytes.js';
import { KnownValue } from './known-types.js';
import type { Hidden } from './local-session.js';
import { builtIn, dataOf, descriptorOf, isError, prototypes, sourceOf, TYPED_ARRAY } from './reflect.js';

export const NOT_SET = '<not yet set>';

/** Stands where there is no value to read. */
export class Placeholder {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  /** A brand check, since `instanceof` would run a proxy's trap. */
  static textOf(value: object): string | undefined {
    return #text in value ? value.#text : undefined;
  }
}

export interface Member {
  /** An index, a property's name, or a Map's key. */
  key: unknown;
  value: unknown;
}

export interface Members {
  shape: 'list' | 'map' | 'record';
  total: number;
  /** How many of the first are worth a place in a one-line value, if not all. */
  leading?: number;
  page(start: number, count: number): Member[];
}

export type HiddenReader = (object: object) => Hidden[];

/** A getter that only returns a variable, as compilers write for each export of a module. */
const EXPORT_GETTER =
  /^(function \w*|get)?\(\)\s*(=>)?[\s{]*(try\s*\{\s*)?(return )?[\w$]+(\.[\w$]+|\[\w+\])?[\s;}]*(catch[\s{}]*)?$/;

function isCompiledModule(object: object): boolean {
  return descriptorOf(object, '__esModule') !== undefined || dataOf(object, Symbol.toStringTag) === 'Module';
}

export function propertyOf(object: object, key: PropertyKey): unknown {
  const found = descriptorOf(object, key);
  if (!found) return new Placeholder('<empty>');
  if ('value' in found) return found.value;
  if (isCompiledModule(object) && EXPORT_GETTER.test(sourceOf(found.get))) {
    try {
      return Reflect.get(object, key);
    } catch {
      return new Placeholder(NOT_SET);
    }
  }
  return new Placeholder(found.get ? '[Getter]' : '[Setter]');
}

/** What an object holds, a page at a time, so that its size costs nothing. */
export function membersOf(object: object, hidden: HiddenReader): Members {
  if (types.isProxy(object) || types.isPromise(object)) {
    return listed(hidden(object).map(({ name, value }) => ({ key: name, value })));
  }
  if (types.isTypedArray(object)) return indexed(object, builtIn(TYPED_ARRAY, 'length', object));
  if (Array.isArray(object) || types.isArgumentsObject(object))
    return indexed(object, propertyOf(object, 'length'));
  if (types.isMap(object)) {
    const entries = (): Iterable<[unknown, unknown]> => Map.prototype.entries.call(object);
    return iterated('map', builtIn(Map.prototype, 'size', object), entries);
  }
  if (types.isSet(object)) {
    const entries = (): Iterable<[unknown, unknown]> => Set.prototype.entries.call(object);
    return iterated('list', builtIn(Set.prototype, 'size', object), entries);
  }
  const bytes = bytesOf(object);
  if (bytes) return indexed(bytes, bytes.length);
  const known = KnownValue.of(object);
  return (known && membersOfKnown(known, object)) ?? properties(object, hidden);
}

/** Nothing for an object that only has the type's prototype, such as a mock. */
function membersOfKnown(known: KnownValue, object: object): Members | undefined {
  const { fields = [], holds, open } = known.type;
  if (holds === 'items') {
    const length = known.read('length');
    return typeof length === 'number'
      ? indexed(object, length, (index) => known.call('item', index))
      : undefined;
  }
  if (holds === 'entries') {
    const iterator = known.call('entries') as Iterable<[unknown, unknown]> | undefined;
    const entries = iterator && [...iterator];
    return entries && iterated('map', entries.length, () => entries);
  }
  const leading = fields
    .map((key) => ({ key, value: known.read(key) }))
    .filter(({ value }) => value !== undefined && value !== null && value !== '');
  if (leading.length === 0) return undefined;
  const others = (open ? Object.keys(object) : [])
    .filter((key) => !fields.includes(key) && !key.startsWith('_'))
    .map((key) => ({ key, value: propertyOf(object, key) }));
  return { ...listed([...leading, ...others]), leading: leading.length };
}

function listed(members: Member[]): Members {
  return {
    shape: 'record',
    total: members.length,
    page: (start, count) => members.slice(start, start + count),
  };
}

function indexed(
  object: object,
  length: unknown,
  at = (index: number): unknown => propertyOf(object, index),
): Members {
  const total = typeof length === 'number' ? length : 0;
  return {
    shape: 'list',
    total,
    page: (start, count) =>
      Array.from({ length: Math.min(count, total - start) }, (_, offset) => ({
        key: start + offset,
        value: at(start + offset),
      })),
  };
}

function iterated(
  shape: 'list' | 'map',
  size: unknown,
  entries: () => Iterable<[unknown, unknown]>,
): Members {
  return {
    shape,
    total: Number(size),
    page(start, count) {
      const members: Member[] = [];
      let index = 0;
      for (const [key, value] of entries()) {
        if (members.length >= count) break;
        if (index >= start) members.push({ key: shape === 'map' ? key : index, value });
        index++;
      }
      return members;
    },
  };
}

function properties(object: object, hidden: HiddenReader): Members {
  const keys = types.isModuleNamespaceObject(object)
    ? Object.getOwnPropertyNames(object)
    : Object.keys(object);
  if (isError(object)) {
    keys.push(...['cause', 'errors'].filter((key) => !keys.includes(key) && descriptorOf(object, key)));
  }
  const fields = hasPrivateFields(object) ? hidden(object) : [];
  const others = [
    ...fields.map(({ name, value }) => ({ key: name, value })),
    ...Object.getOwnPropertySymbols(object)
      .filter((key) => descriptorOf(object, key)?.enumerable)
      .map((key) => ({ key, value: propertyOf(object, key) })),
  ];
  return {
    shape: 'record',
    total: keys.length + others.length,
    page: (start, count) =>
      [
        ...keys.slice(start, start + count).map((key) => ({ key, value: propertyOf(object, key) })),
        ...others.slice(Math.max(start - keys.length, 0)),
      ].slice(0, count),
  };
}

const privateClasses = new WeakMap<object, boolean>();

/** Asking the inspector is slow, so the class's text is asked first. */
function hasPrivateFields(object: object): boolean {
  return prototypes(object)
    .slice(1)
    .some((prototype) => {
      const known =
        privateClasses.get(prototype) ??
        /[\s.;{]#[\p{L}_$]/u.test(sourceOf(descriptorOf(prototype, 'constructor')?.value));
      privateClasses.set(prototype, known);
      return known;
    });
}
