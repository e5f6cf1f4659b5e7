// Reads macOS's executables. Their debug information stays in the object files, which the symbol table names.
import { parseFile } from '../shared/binary-file.js';

const MAGIC = 0xfeedfacf;
/** A file with one executable for each processor. They are built alike, so the first speaks for all. */
const UNIVERSAL_MAGIC = 0xcafebabe;
const HEADER_BYTES = 32;
const TYPE_CORE = 4;
const COMMAND_SYMBOLS = 0x2;
const COMMAND_LIBRARY = 0xc;
const SYMBOL_BYTES = 16;
const SYMBOL_OBJECT_FILE = 0x66;
const MAX_READ = 1 << 26;

export interface MachO {
  isCore: boolean;
  libraries: string[];
  /** The names of all its symbols, each followed by a NUL. */
  symbols: string;
  /** Those that were compiled with debug information. */
  objectFiles: string[];
}

type Read = (position: number, length: number) => Buffer;

/** Reads a 64-bit Mach-O file. Anything else, damaged files too, gives undefined. */
export function readMachO(file: string): MachO | undefined {
  return parseFile(file, MAX_READ, (read) => {
    const head = read(0, HEADER_BYTES);
    const base = head.readUInt32BE(0) === UNIVERSAL_MAGIC ? head.readUInt32BE(16) : 0;
    return parse((position, length) => read(base + position, length));
  });
}

function textAt(text: string, start: number): string {
  return text.slice(start, text.indexOf('\0', start));
}

function parse(read: Read): MachO | undefined {
  const header = read(0, HEADER_BYTES);
  if (header.readUInt32LE(0) !== MAGIC) return undefined;
  const found: MachO = {
    isCore: header.readUInt32LE(12) === TYPE_CORE,
    libraries: [],
    symbols: '',
    objectFiles: [],
  };
  const commands = read(HEADER_BYTES, header.readUInt32LE(20));
  for (let at = 0, size; at < commands.length; at += size) {
    const field = (index: number): number => commands.readUInt32LE(at + 4 * index);
    size = field(1);
    if (size === 0) return undefined;
    if (field(0) === COMMAND_LIBRARY)
      found.libraries.push(textAt(commands.toString('latin1', at, at + size), field(2)));
    if (field(0) !== COMMAND_SYMBOLS) continue;
    found.symbols = read(field(4), field(5)).toString('latin1');
    const table = read(field(2), field(3) * SYMBOL_BYTES);
    for (let entry = 0; entry < table.length; entry += SYMBOL_BYTES) {
      if (table[entry + 4] === SYMBOL_OBJECT_FILE)
        found.objectFiles.push(textAt(found.symbols, table.readUInt32LE(entry)));
    }
  }
  return found;
}
