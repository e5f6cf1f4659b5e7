// Memory and machine code as lines of text, whichever protocol fetched them.
import path from 'node:path';
import { debuggerError } from '../../protocol/errors.js';

const ROW_BYTES = 16;

export interface ListedInstruction {
  address: string;
  instruction: string;
  /** Left out, it is the previous instruction's. */
  location?: { path?: string };
  line?: number;
}

/** 16 bytes a line. `count` is how many were asked for. */
export function hexDump(first: bigint, bytes: Buffer, count: number): string[] {
  if (bytes.length === 0) {
    throw debuggerError(
      `The memory at 0x${first.toString(16)} cannot be read. Give a valid pointer, or &variable.`,
    );
  }
  const lines: string[] = [];
  for (let at = 0; at < bytes.length; at += ROW_BYTES) {
    const row = bytes.subarray(at, at + ROW_BYTES);
    const hex = row.toString('hex').replace(/..(?!$)/g, '$& ');
    const text = row.toString('latin1').replace(/[^ -~]/g, '.');
    lines.push(`0x${(first + BigInt(at)).toString(16)}  ${hex.padEnd(ROW_BYTES * 3)} ${text}`);
  }
  if (bytes.length < count) lines.push(`(the next ${count - bytes.length} bytes cannot be read)`);
  return lines;
}

/** One instruction a line. `>` marks the current one, and each source line is named where it begins. */
export function listInstructions(instructions: ListedInstruction[], current: string | undefined): string[] {
  let file = '';
  let previous = '';
  return instructions.map(({ address, instruction, location, line }) => {
    file = location?.path ?? file;
    const place = line ? `${path.basename(file)}:${line}` : previous;
    const comment = place === previous ? '' : `  ; ${place}`;
    previous = place;
    const mark = current !== undefined && BigInt(address) === BigInt(current) ? '>' : ' ';
    return `${mark} ${address}  ${instruction.trim().replace(/\s+/g, ' ')}${comment}`;
  });
}
