// How every program of ours is bundled.
import path from 'node:path';
import { build, type InputOptions, type OutputOptions, type RolldownOutput } from 'rolldown';

export const root = path.resolve(import.meta.dirname, '..');

export const common: InputOptions = {
  cwd: root,
  platform: 'node',
  transform: { target: 'node20' },
  // jsonc-parser's CommonJS build hides its imports from bundlers.
  resolve: { mainFields: ['module', 'main'] },
  external: ['winston', 'bufferutil', 'utf-8-validate'],
  // The JavaScript agent evaluates what the caller asks for.
  checks: { eval: false },
};

export const commonJs: OutputOptions = {
  // It starts faster than ES modules, and code that runs from V8's cache has no import().
  format: 'cjs',
  dynamicImportInCjs: false,
  strict: true,
  externalLiveBindings: false,
  // V8 keeps each source in memory, at two bytes a character unless all are ASCII.
  charset: 'ascii',
  comments: false,
};

/** Into one file, with all that it imports. */
export function bundleAlone(input: string, file: string): Promise<RolldownOutput> {
  return build({ ...common, input, output: { ...commonJs, file, codeSplitting: false } });
}
