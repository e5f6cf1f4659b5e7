import { instrumenter } from '../instrumenting.js';
import { propertyOf } from '../runtime/properties.js';
import { OriginalCode } from './original-code.js';
import type { Origin } from './stack-traces.js';

/** `assert.ok` quotes its own call, which it finds by a column that our probes have moved. */
export function keepAssertMessage(error: Error, { file, offset }: Origin): void {
  const fromOk =
    propertyOf(error, 'code') === 'ERR_ASSERTION' &&
    propertyOf(error, 'operator') === '==' &&
    propertyOf(error, 'expected') === true;
  const { lines } = OriginalCode.of(file);
  const call = fromOk && instrumenter().singleArgumentCall(lines.text, offset);
  if (!call) return;
  const indentation = call.start - lines.start(lines.lineAt(call.start));
  const text = lines.text
    .slice(call.start, call.end)
    .replace(new RegExp(`\\r?\\n[ \\t]{0,${indentation}}`, 'g'), '\n  ');
  error.message = `The expression evaluated to a falsy value:\n\n  ${text}\n`;
}
