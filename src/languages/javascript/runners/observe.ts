// Ways to get hold of a runner's objects that, unlike a wrapper, put no frame of ours into the stacks that it prints.
import { readFileSync } from 'node:fs';
import Module from 'node:module';
import path from 'node:path';
import { runInThisContext } from 'node:vm';

/** This code may run in a context of its own, with other globals than the program's. */
export function programGlobal(name: string): unknown {
  return runInThisContext(name, { filename: 'node:breakwater-agent' });
}

/** Calls back when an object that inherits from `prototype` is first given `key`, as a constructor does. */
export function onFirstAssignment(prototype: object, key: string, assigned: (object: never) => void): void {
  const earlier = Object.getOwnPropertyDescriptor(prototype, key);
  Object.defineProperty(prototype, key, {
    configurable: true,
    get: () => undefined,
    set(this: object, value: unknown) {
      if (earlier?.set) earlier.set.call(this, value);
      else Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      assigned(this as never);
    },
  });
}

/** Calls back after each later assignment to this object's `key`. */
export function onAssignment<T extends object>(object: T, key: keyof T, assigned: () => void): void {
  let value = object[key];
  Object.defineProperty(object, key, {
    configurable: true,
    enumerable: true,
    get: () => value,
    set(next: T[keyof T]) {
      value = next;
      assigned();
    },
  });
}

/** Calls back once a CommonJS file of this package has run, before anyone has its exports. */
export function onPackageFile(
  name: string,
  file: RegExp,
  loaded: (module: { exports: unknown }, version: string | undefined) => void,
): void {
  const folder = `${path.sep}${name}${path.sep}`;
  // Node gives a module its search paths just before it runs it.
  onFirstAssignment(Module.prototype, 'paths', (module: Module) => {
    const filename = (module.filename as string | null) ?? '';
    const end = filename.lastIndexOf(folder) + folder.length;
    if (end < folder.length || !file.test(filename.slice(end).replaceAll(path.sep, '/'))) return;
    onAssignment(module, 'loaded', () => {
      const manifest = readManifest(filename.slice(0, end));
      if (manifest.name === name) loaded(module, manifest.version);
    });
  });
}

export function readManifest(folder: string): { name?: string; version?: string } {
  try {
    return JSON.parse(readFileSync(path.join(folder, 'package.json'), 'utf8')) as object;
  } catch {
    return {};
  }
}
