// When what was called is no function, the exception names it at most. This finds what it is instead.
import type { Driver, DriverFrame } from '../../languages/driver.js';
import type { Shown, Variable } from '../../protocol/results.js';
import { ignore } from '../../support/async.js';
import { clip } from '../../support/text.js';

const NOT_CALLABLE = /is not (?:a function|a constructor|callable)/;
/** A name, or a chain of attributes, that is called and is no attribute of something else. */
const CALLEE =
  /(?<![\p{L}\p{N}_$#.>])[\p{L}_$][\p{L}\p{N}_$]*(?:(?:\??\.|->)#?[\p{L}_$][\p{L}\p{N}_$]*)*(?=\()/gu;
const MAX_CALLEES = 6;
const EVALUATION = { depth: 0, start: 0, count: 200, timeoutMs: 1000 };

export async function showCallees(
  driver: Driver,
  frame: DriverFrame,
  { message, statement, locals }: { message: string; statement: string; locals: Variable[] },
): Promise<Shown[]> {
  if (!NOT_CALLABLE.test(message)) return [];
  const words = message.match(/[\p{L}\p{N}_$]+/gu) ?? ([] as string[]);
  const callees = [...new Set(statement.match(CALLEE))];
  const named = callees.filter((callee) => words.includes(callee.split(/[.>#]/).at(-1) ?? ''));
  const wanted = (named.length > 0 ? named : callees).filter(
    (callee) => !locals.some(({ name }) => name === callee),
  );
  const shown: Shown[] = [];
  for (const expression of wanted.slice(0, MAX_CALLEES)) {
    const { value, type = '' } = (await driver.evaluate(expression, frame, EVALUATION).catch(ignore)) ?? {};
    // A message that does not name the callee names its type.
    if (value !== undefined && (named.length > 0 || words.includes(type)))
      shown.push({ expression, value: clip(value, 200) });
  }
  return shown;
}
