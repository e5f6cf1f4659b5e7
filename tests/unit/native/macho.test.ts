// Real Mach-O files, from Clang and LLD. They cannot run here, and need no more of a Mac's libraries than their names.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { readBinary } from '../../../src/languages/native/binary.js';
import { ROOT } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { project } from '../../support/server.js';

needs('clang-19', 'ld64.lld-19');

const SOURCES = {
  'a.c': 'int main(void) { int cells[2] = {0}; return cells[1]; }\n',
  'a.cpp': 'int seed() { return 1; }\nint global = seed();\nint main() { return global; }\n',
  'lib/rustlib/std.c': 'void rust_eh_personality(void) {}\n',
  'libc++.tbd':
    "--- !tapi-tbd\ntbd-version: 4\ntargets: [arm64-macos]\ninstall-name: '/usr/lib/libc++.1.dylib'\n...\n",
};

/** Each unit is a source file and its flags. */
function link(units: string[], ...libraries: string[]) {
  const cwd = project(SOURCES);
  const objects = units.map((unit) => {
    const words = unit.split(' ');
    execFileSync('clang-19', ['--target=arm64-apple-macos14', '-c', ...words, '-o', `${words[0]}.o`], {
      cwd,
    });
    return `${words[0]}.o`;
  });
  const flags = '-arch arm64 -platform_version macos 14 14 -undefined dynamic_lookup -fixup_chains';
  execFileSync('ld64.lld-19', [...flags.split(' '), ...objects, ...libraries], { cwd });
  return path.join(cwd, 'a.out');
}

function rewritten(file: string, change: (bytes: Buffer) => Buffer) {
  writeFileSync(file, change(readFileSync(file)));
  return readBinary(file);
}

const bigEndian = (...words: number[]) => Buffer.from(new Uint32Array(words).buffer).swap32();

it.each([
  [['a.c -g'], { language: 'c', hasDebugInfo: true, hasSanitizer: false, checksUndefined: false }],
  [['a.c -fsanitize=address'], { hasDebugInfo: false, hasSanitizer: true }],
  [['a.c -g', 'lib/rustlib/std.c -g'], { language: 'rust', hasDebugInfo: true }],
  [['a.c', 'lib/rustlib/std.c -g'], { language: 'rust', hasDebugInfo: false }],
])('reads %j', (units, expected) => {
  expect(readBinary(link(units))).toMatchObject(expected);
});

it('tells C++ by its library', () => {
  expect(readBinary(link(['a.cpp -g'], 'libc++.tbd'))?.language).toBe('cpp');
});

it('reads a universal file, but neither a damaged one nor a Java class, which starts like one', () => {
  const file = link(['a.c -g']);
  const universal = (thin: Buffer) =>
    Buffer.concat([bigEndian(0xcafebabe, 1, 0x100000c, 0, 32, thin.length, 0, 0), thin]);
  expect(rewritten(file, universal)?.hasDebugInfo).toBe(true);
  expect(rewritten(file, (bytes) => bytes.subarray(0, 70))).toBeUndefined();
  expect(rewritten(file, () => bigEndian(0xcafebabe, 61, 1, 2, 3, 4, 5, 6))).toBeUndefined();
});

it("LLDB is led to a program's first constructor, or else to main", () => {
  needs('lldb-19');
  const firstCode = (file: string) => {
    const script = [
      `import sys; sys.path.insert(0, ${JSON.stringify(path.join(ROOT, 'src/languages/native/runtime'))})`,
      'sys.dont_write_bytecode = True',
      'from breakwater.in_lldb.macos import first_code',
      'print("at", first_code(lldb.target.modules[0]).symbol.name)',
    ];
    const args = ['--no-lldbinit', '--batch', '--no-use-colors', '-o', `script ${script.join('; ')}`, file];
    return /^at (.*)/m.exec(execFileSync('lldb-19', args, { encoding: 'utf8', stdio: 'pipe' }))?.[1];
  };
  expect(firstCode(link(['a.cpp -g']))).toBe('_GLOBAL__sub_I_a.cpp');
  expect(firstCode(link(['a.c -g']))).toBe('main');
});
