import { commandName, readHead } from '../shared/executables.js';

const HEAD_BYTES = 64 * 1024;
/** The linker puts a build id at the start of the code, and on ELF in a note. */
const MARKS = ['\xff Go build ID: "', '\x04\0\0\0Go\0\0'];
const EXECUTABLE = /^(\x7fELF|MZ|\xcf\xfa\xed\xfe)/;

export function isGoBinary(file: string): boolean {
  const head = readHead(file, HEAD_BYTES).toString('latin1');
  return EXECUTABLE.test(head) && MARKS.some((mark) => head.includes(mark));
}

/** `go`, or a further release of it such as `go1.24.3`. */
export function isGoTool(word: string): boolean {
  return /^go(1[\w.]*)?$/.test(commandName(word));
}
