import { expect, test } from 'vitest';
import { versionNote } from '../../../src/languages/go/toolchain.js';

const note = (delve: string, go: string) =>
  versionNote({
    DelveVersion: `Version: ${delve}\nBuild: $Id$`,
    TargetGoVersion: `Go cmd/compile ${go}`,
    MinSupportedVersionOfGo: '1.25.0',
    MaxSupportedVersionOfGo: '1.27.0',
  });

test('a Delve that is unknown, or does not know this Go, is named with its version', () => {
  expect(note('1.27.2', 'go1.26.8')).toBeUndefined();
  expect(note('1.27.2', 'go1.28.0')).toContain('Delve 1.27.2 does not support Go 1.28');
  expect(note('1.31.0', 'go1.26.8')).toContain('not tested with Delve 1.31.0');
  expect(note('2.1.0', 'go1.26.8')).toContain('not tested with Delve 2.1.0');
});
