import { debuggerError, isKind } from '../../../protocol/errors.js';
import { hexDump, listInstructions } from '../../shared/listings.js';
import { format } from '../values/format.js';
import { inner } from '../values/parts.js';
import { hex, Kind, type Scope } from './api.js';
import type { DelveClient } from './client.js';

/** Older versions of Delve read no more at once. */
const CHUNK_BYTES = 512;

/** A number as it stands; what a pointer, slice, string or function points to; else the variable's own place. */
export async function addressOf(client: DelveClient, expression: string, scope: Scope): Promise<number> {
  if (/^(0x[\da-f]+|\d+)$/i.test(expression)) return Number(expression);
  const value = await client.evaluate(expression, scope);
  const isPointer = value.kind === Kind.pointer || value.kind === Kind.unsafePointer;
  const hasBase = value.kind === Kind.slice || value.kind === Kind.string || value.kind === Kind.func;
  const own = hasBase ? value.base : value.addr;
  const address = isPointer ? inner(value)?.addr : own;
  if (address && Number.isSafeInteger(address)) return address;
  throw debuggerError(
    `${expression} is ${format(value, 60)}, which is nowhere in memory. Give a pointer or a variable.`,
  );
}

export async function readMemory(client: DelveClient, first: number, count: number): Promise<string[]> {
  const chunks: Buffer[] = [];
  try {
    for (let at = 0; at < count; at += CHUNK_BYTES) {
      const params = { Address: first + at, Length: Math.min(CHUNK_BYTES, count - at) };
      chunks.push(Buffer.from((await client.request('ExamineMemory', params)).Mem, 'base64'));
    }
  } catch (error) {
    if (!isKind(error, 'debugger')) throw error;
  }
  return hexDump(BigInt(first), Buffer.concat(chunks), count);
}

/** From `address`, at most to the end of its function. */
export async function disassemble(
  client: DelveClient,
  { address, current, start, count }: { address: number; current?: string; start: number; count: number },
): Promise<string[]> {
  const code = (await client.disassemble(address)).filter(({ Loc }) => Loc.pc >= address);
  const page = code.slice(start, start + count).map(({ Loc, Text }) => ({
    address: hex(Loc.pc),
    instruction: Text,
    location: { path: Loc.file },
    line: Loc.line,
  }));
  return listInstructions(page, current);
}
