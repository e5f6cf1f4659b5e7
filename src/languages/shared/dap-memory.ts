import path from 'node:path';
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { DapConnection } from '../../dap/connection.js';
import { debuggerError } from '../../protocol/errors.js';

const ROW_BYTES = 16;

/** A hex dump, 16 bytes a line. */
export async function readMemory(
  dap: DapConnection,
  from: string,
  offset: number,
  count: number,
): Promise<string[]> {
  const first = BigInt(from) + BigInt(offset);
  const memoryReference = `0x${first.toString(16)}`;
  const body = await dap.request<Dap.ReadMemoryResponse['body']>('readMemory', { memoryReference, count });
  const bytes = Buffer.from(body?.data ?? '', 'base64');
  if (bytes.length === 0) {
    throw debuggerError(
      `The memory at ${memoryReference} cannot be read. Give a valid pointer, or &variable.`,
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
export async function disassemble(
  dap: DapConnection,
  { from, current, start, count }: { from: string; current?: string; start: number; count: number },
): Promise<string[]> {
  const body = await dap.request<Dap.DisassembleResponse['body']>('disassemble', {
    memoryReference: from,
    instructionOffset: 0,
    instructionCount: start + count,
  });
  let file = '';
  let previous = '';
  return (body?.instructions ?? []).slice(start).map(({ address, instruction, location, line }) => {
    file = location?.path ?? file;
    const place = line ? `${path.basename(file)}:${line}` : previous;
    const comment = place === previous ? '' : `  ; ${place}`;
    previous = place;
    const mark = current !== undefined && BigInt(address) === BigInt(current) ? '>' : ' ';
    return `${mark} ${address}  ${instruction.trim().replace(/\s+/g, ' ')}${comment}`;
  });
}
