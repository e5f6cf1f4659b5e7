// Reads objects without running any of the program's code: no getter, no proxy trap, no toString.
import { types } from 'node:util';

export const TYPED_ARRAY = Object.getPrototypeOf(Uint8Array.prototype) as object;

export function isObject(value: unknown): value is object {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

export function prototypes(object: object): object[] {
  const chain: object[] = [];
  for (let at: unknown = object; isObject(at) && !types.isProxy(at); at = Object.getPrototypeOf(at))
    chain.push(at);
  return chain;
}

export function descriptorOf(
  object: object,
  key: PropertyKey,
): { value?: unknown; get?: unknown; set?: unknown; enumerable?: boolean } | undefined {
  try {
    return Object.getOwnPropertyDescriptor(object, key);
  } catch {
    // A binding that is not initialised yet.
    return undefined;
  }
}

/** An own or inherited property, unless an accessor stands for it. */
export function dataOf(value: unknown, key: PropertyKey): unknown {
  if (!isObject(value)) return undefined;
  for (const holder of prototypes(value)) {
    const found = descriptorOf(holder, key);
    if (found) return found.value;
  }
  return undefined;
}

export function textOf(value: unknown, key: PropertyKey): string | undefined {
  const found = dataOf(value, key);
  return typeof found === 'string' ? found : undefined;
}

/** Calls a built-in getter, past whatever a subclass has put in its place. */
export function builtIn(prototype: object, key: string, object: object): unknown {
  return Reflect.get(prototype, key, object);
}

export function sourceOf(callable: unknown): string {
  return typeof callable === 'function' ? Function.prototype.toString.call(callable) : '';
}

export function typeOf(value: unknown): string {
  if (value === null) return 'null';
  if (typeof value !== 'object') return typeof value;
  if (types.isProxy(value)) return 'Proxy';
  if (types.isModuleNamespaceObject(value)) return 'Module';
  if (types.isArgumentsObject(value)) return 'Arguments';
  const names = prototypes(value).map((holder) => textOf(descriptorOf(holder, 'constructor')?.value, 'name'));
  return names.find(Boolean) ?? 'Object';
}

/** By name, since the agent, the program and each of its contexts have classes of their own. */
export function prototypeNamed(object: object, name: string): object | undefined {
  return prototypes(object)
    .slice(1)
    .find((holder) => textOf(descriptorOf(holder, 'constructor')?.value, 'name') === name);
}

export function isError(value: unknown): value is object {
  return types.isNativeError(value) || (isObject(value) && prototypeNamed(value, 'Error') !== undefined);
}

/** An error's `name` or `message`. DOMException keeps both behind built-in getters. */
export function errorText(error: object, key: 'name' | 'message'): string {
  if (prototypes(error).includes(DOMException.prototype))
    return String(builtIn(DOMException.prototype, key, error));
  const text = textOf(error, key) ?? '';
  // A subclass that sets no name of its own is better known by its class.
  return key === 'name' && (text === '' || text === 'Error') ? typeOf(error) : text;
}

/** Newer engines keep an error's stack behind a built-in getter. */
export function stackOf(error: object): string | undefined {
  if (types.isProxy(error)) return undefined;
  const found = descriptorOf(error, 'stack');
  const stack = sourceOf(found?.get).includes('[native code]')
    ? builtIn(error, 'stack', error)
    : found?.value;
  return typeof stack === 'string' ? stack : undefined;
}
