import { readFileSync } from 'node:fs';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { badInput, messageOf, type BreakwaterError } from '../../protocol/errors.js';
import { isRecord } from '../../support/json.js';
import { FieldError, toDeclaration, type Declaration } from './declaration.js';

/** None if there is no such file. Throws an `input` error that names the place of a fault. */
export function readDeclarations(file: string): Declaration[] {
  const fault = (problem: string): BreakwaterError =>
    badInput(`${file}: ${problem}. None of its debuggers is used until that is corrected.`);
  let text: string;
  try {
    text = readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '')) return [];
    throw fault(messageOf(error));
  }
  const errors: ParseError[] = [];
  const root: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw fault(`line ${line} is not valid JSON (${printParseErrorCode(errors[0].error)})`);
  }
  if (root === undefined) return [];
  if (!isRecord(root) || !isRecord(root.adapters))
    throw fault('it must have the form {"adapters": {"NAME": {…}}}');
  return Object.entries(root.adapters).map(([name, entry]) => {
    if (!isRecord(entry)) throw fault(`the entry "${name}" must be an object`);
    try {
      return toDeclaration(name.toLowerCase(), entry);
    } catch (error) {
      throw error instanceof FieldError ? fault(`in the entry "${name}", ${error.message}`) : error;
    }
  });
}
