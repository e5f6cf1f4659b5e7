// Reads objects without running any of the program's code: no getter, and no proxy's trap.
import { types } from 'node:util';

/** Stands for a value that only the program's own code could produce. */
export const UNKNOWN = Symbol('unknown');
export const { isProxy } = types;

export function isObject(value: unknown): value is object {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

/** An own or inherited property's value, or `UNKNOWN`. */
export function propertyOf(holder: unknown, key: PropertyKey): unknown {
  if (typeof holder === 'string') {
    const own = key === 'length' || typeof key === 'number';
    return own ? holder[key as number] : UNKNOWN;
  }
  if (!isObject(holder)) return UNKNOWN;
  try {
    for (let at: object | null = holder; at; at = Object.getPrototypeOf(at) as object | null) {
      if (isProxy(at)) return UNKNOWN;
      const found = Object.getOwnPropertyDescriptor(at, key);
      if (!found) continue;
      if ('value' in found) return found.value;
      return key === 'size' || key === 'length' ? sizeOf(holder) : UNKNOWN;
    }
    return undefined;
  } catch {
    // A module's export that is not initialised yet.
    return UNKNOWN;
  }
}

/** Through this realm's own getters, which no subclass and no test has replaced. */
export function sizeOf(object: object): number | typeof UNKNOWN {
  if (types.isMap(object)) return Reflect.get(Map.prototype, 'size', object);
  if (types.isSet(object)) return Reflect.get(Set.prototype, 'size', object);
  return types.isTypedArray(object) ? Reflect.get(Uint8Array.prototype, 'length', object) : UNKNOWN;
}

export function textProperty(holder: unknown, key: string): string {
  const value = propertyOf(holder, key);
  return typeof value === 'string' ? value : '';
}
