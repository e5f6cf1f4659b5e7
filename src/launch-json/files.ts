// Reads settings files as editors and shells save them.
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { getNodeValue, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { badInput, messageOf } from '../protocol/errors.js';
import { isRecord, type JsonObject } from '../support/json.js';

export interface Jsonc {
  /** As much as could be made out, whatever the errors. */
  root?: Node;
  /** The first syntax error, in the whole file or in one node. */
  problemIn: (node?: Node) => string | undefined;
}

/** PowerShell writes UTF-16, and older Windows editors their code page. */
function decode(bytes: Buffer): string {
  const even = bytes.subarray(0, bytes.length - (bytes.length % 2));
  if (bytes[0] === 0xff || bytes[1] === 0) return even.toString('utf16le');
  if (bytes[0] === 0xfe || bytes[0] === 0) return even.swap16().toString('utf16le');
  return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
}

export function readText(file: string): string {
  try {
    return decode(readFileSync(file))
      .replace(/^\uFEFF/, '')
      .replace(/\r\n?/g, '\n');
  } catch (error) {
    throw badInput(`Cannot read ${file} (${messageOf(error)}). Fix that, or give launch a command.`);
  }
}

export function readJsonc(file: string): Jsonc {
  // Text pasted from a web page is often indented with no-break spaces.
  const text = readText(file).replace(
    /("(?:\\.|[^"\\\n])*")|[^\S\n]/g,
    (_, quoted?: string) => quoted ?? ' ',
  );
  const errors: ParseError[] = [];
  return {
    root: parseTree(text, errors, { allowTrailingComma: true }),
    problemIn(node) {
      const found = errors.find(
        ({ offset }) => !node || (offset >= node.offset && offset <= node.offset + node.length),
      );
      if (!found) return undefined;
      const words = printParseErrorCode(found.error)
        .replace(/\B[A-Z]/g, ' $&')
        .toLowerCase();
      return `${file}:${text.slice(0, found.offset).split('\n').length} has a syntax error (${words})`;
    },
  };
}

export function objectOf(node: Node | undefined): JsonObject {
  const value: unknown = node && getNodeValue(node);
  return isRecord(value) ? value : {};
}

export function objectsIn(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}
