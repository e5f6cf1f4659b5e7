// DAP's words for motions, stops and exceptions, and ours.
import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { Capability } from '../../protocol/capabilities.js';
import type { Motion } from '../../protocol/messages.js';
import type { ExceptionInfo } from '../../protocol/results.js';
import type { DriverStop } from '../driver.js';

export const COMMANDS: Record<Motion, string> = {
  continue: 'continue',
  next: 'next',
  step_in: 'stepIn',
  step_out: 'stepOut',
  step_back: 'stepBack',
  reverse: 'reverseContinue',
};

export function capabilitiesOf(announced: Dap.Capabilities): Capability[] {
  const found: Capability[] = [];
  if (announced.supportsDataBreakpoints) found.push('dataBreakpoints');
  if (announced.supportsStepBack) found.push('reverse');
  if (announced.supportsReadMemoryRequest) found.push('memory');
  return found;
}

export function stopReason(reason: string): DriverStop['reason'] {
  if (reason === 'data breakpoint') return 'data';
  if (reason.includes('breakpoint')) return 'breakpoint';
  if (reason === 'step' || reason === 'goto') return 'step';
  if (reason === 'exception' || reason === 'signal') return 'exception';
  return reason === 'entry' ? 'entry' : 'pause';
}

export function toExceptionInfo(
  info: Dap.ExceptionInfoResponse['body'] | undefined,
  description?: string,
): ExceptionInfo {
  const causes: NonNullable<ExceptionInfo['causes']> = [];
  for (let inner = info?.details?.innerException?.[0]; inner; inner = inner.innerException?.[0]) {
    causes.push({ type: inner.typeName ?? 'exception', message: inner.message ?? '' });
  }
  return {
    type: info?.details?.typeName ?? info?.exceptionId ?? 'exception',
    message: info?.details?.message ?? info?.description ?? description ?? '',
    ...(causes.length > 0 && { causes }),
  };
}
