import { parseFile, type Read } from './binary-file.js';

const MAGIC = Buffer.from('\x7fELF\x02\x01', 'latin1');
const HEADER_BYTES = 64;
const TYPE_CORE = 4;
const FLAG_COMPRESSED = 0x800;
/** A program's own units come first in each section, so its start says enough. */
const SECTION_BYTES = 1 << 20;

export interface Elf {
  isCore: boolean;
  sections: Set<string>;
  /** The start of each section that was asked for, unless it is absent or compressed. */
  text: Map<string, string>;
}

/** Reads a 64-bit little-endian ELF file. Anything else, damaged files too, gives undefined. */
export function readElf(file: string, wanted: readonly string[] = []): Elf | undefined {
  return parseFile(file, SECTION_BYTES, (read) => parse(read, wanted));
}

function parse(read: Read, wanted: readonly string[]): Elf | undefined {
  const header = read(0n, HEADER_BYTES);
  if (!header.subarray(0, MAGIC.length).equals(MAGIC)) return undefined;
  const elf: Elf = { isCore: header.readUInt16LE(16) === TYPE_CORE, sections: new Set(), text: new Map() };
  const table = read(header.readBigUInt64LE(40), elf.isCore ? 0 : header.readUInt16LE(60) * HEADER_BYTES);
  if (table.length === 0) return elf;

  const content = (at: number): string =>
    read(table.readBigUInt64LE(at + 24), Number(table.readBigUInt64LE(at + 32))).toString('latin1');
  const names = content(header.readUInt16LE(62) * HEADER_BYTES);
  for (let at = 0; at < table.length; at += HEADER_BYTES) {
    const start = table.readUInt32LE(at);
    const name = names.slice(start, names.indexOf('\0', start));
    elf.sections.add(name);
    if (wanted.includes(name) && !(table.readUInt32LE(at + 8) & FLAG_COMPRESSED))
      elf.text.set(name, content(at));
  }
  return elf;
}
