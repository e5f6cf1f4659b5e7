import { badInput, unsupported } from '../../protocol/errors.js';

export type DebuggerName = 'gdb' | 'lldb';

export interface NativeOptions {
  debugger?: DebuggerName;
  /** The debugger's executable, in place of the one on PATH. */
  file?: string;
  /** Where recording begins: at `main`, or at the first stop. */
  record?: 'main' | 'stop';
}

const RECORD = new Map<unknown, NativeOptions['record']>([
  [undefined, undefined],
  [false, undefined],
  ['false', undefined],
  [true, 'main'],
  ['true', 'main'],
  ['stop', 'stop'],
]);

export const HOW_TO_RECORD =
  'Launch again with adapter_options {record: true}, which records from main under GDB 14 or later, or {record: "stop"}, which runs at full speed up to the first stop.';

export function readOptions(given: Record<string, unknown>): NativeOptions {
  const named = (['gdb', 'lldb'] as const).find((key) => typeof given[key] === 'string');
  const name = typeof given.debugger === 'string' ? given.debugger.toLowerCase() : (given.debugger ?? named);
  if (name !== undefined && name !== 'gdb' && name !== 'lldb') {
    throw badInput(
      `adapter_options.debugger is ${JSON.stringify(name)}. Give "gdb" or "lldb", or leave it out.`,
    );
  }
  if (!RECORD.has(given.record)) {
    throw badInput(`adapter_options.record is ${JSON.stringify(given.record)}. Give true, "stop" or false.`);
  }
  const record = RECORD.get(given.record);
  if (record && name === 'lldb') {
    throw unsupported('LLDB cannot record. Leave out adapter_options.debugger, or give "gdb".');
  }
  const file = name && given[name];
  return { debugger: record ? 'gdb' : name, file: typeof file === 'string' ? file : undefined, record };
}
