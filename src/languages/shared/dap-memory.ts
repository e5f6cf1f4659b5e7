import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { DapConnection } from '../../dap/connection.js';
import { hexDump, listInstructions } from './listings.js';

type Requester = Pick<DapConnection, 'request'>;

export async function readMemory(
  dap: Requester,
  from: string,
  offset: number,
  count: number,
): Promise<string[]> {
  const first = BigInt(from) + BigInt(offset);
  const memoryReference = `0x${first.toString(16)}`;
  const body = await dap.request<Dap.ReadMemoryResponse['body']>('readMemory', { memoryReference, count });
  return hexDump(first, Buffer.from(body?.data ?? '', 'base64'), count);
}

export async function disassemble(
  dap: Requester,
  { from, current, start, count }: { from: string; current?: string; start: number; count: number },
): Promise<string[]> {
  const body = await dap.request<Dap.DisassembleResponse['body']>('disassemble', {
    memoryReference: from,
    instructionOffset: 0,
    instructionCount: start + count,
  });
  return listInstructions((body?.instructions ?? []).slice(start), current);
}
