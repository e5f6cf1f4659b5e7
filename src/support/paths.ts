import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isWindows } from '../platform/name.js';

// Bundles sit in dist itself; under tsx and vitest this file is two folders below the package.
const bundled = existsSync(path.join(import.meta.dirname, 'worker.cjs'));
const dist = bundled ? import.meta.dirname : path.resolve(import.meta.dirname, '../../dist');

/** A built file: `distPath('worker.cjs')`, `distPath('runtime', 'python')`. */
export function distPath(...parts: string[]): string {
  return path.join(dist, ...parts);
}

/** The path with symlinks resolved, or as given when it does not exist. */
export function realPath(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}

/** On Windows, Node names a script in the letter case that it was asked for in, and Vite with forward slashes. */
export function spelledAsOnDisk(file: string): string {
  return isWindows && path.isAbsolute(file) ? realPath(file) : file;
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith(`..${path.sep}`) && !path.isAbsolute(relative);
}

/** The folder and each one above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}
