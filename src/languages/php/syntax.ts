// php-parser's tree, loosely typed.
import { Engine } from 'php-parser';

interface Position {
  line: number;
  offset: number;
}

export interface Node {
  kind: string;
  loc: { start: Position; end: Position };
  [field: string]: unknown;
}

export interface Lines {
  first: number;
  last: number;
}

/** The statements that run, as opposed to declarations and blocks. */
const STATEMENTS =
  /^(expressionstatement|echo|unset|global|static|return|throw|break|continue|goto|if|switch|for|foreach|while|do)$/;

const HOLDS_STATEMENTS = /^(program|block|namespace|declare|if|for|foreach|while|do)$/;

/** A `throw` may also be part of an expression, as in `$a ?? throw $error`. */
export function isStatement(node: Node, parent: Node | undefined): boolean {
  return node.kind === 'throw' ? HOLDS_STATEMENTS.test(parent?.kind ?? '') : STATEMENTS.test(node.kind);
}

/** A tree's `errors` tell whether it is whole. */
export const parser = new Engine({ parser: { suppressErrors: true }, ast: { withPositions: true } });

export function nodesIn(value: unknown): Node[] {
  return [value].flat().filter((item): item is Node => Boolean((item as Partial<Node> | null)?.loc));
}

export function childrenOf(node: Node): Node[] {
  return Object.values(node).flatMap(nodesIn);
}

export function linesOf(node: Node): Lines {
  // php-parser 3.7 ends a function at its signature.
  const end = nodesIn(node.body).at(-1) ?? node;
  return { first: node.loc.start.line, last: Math.max(node.loc.end.line, end.loc.end.line) };
}

export function nameOf(value: unknown): string {
  if (typeof value === 'string') return value;
  const [node] = nodesIn(value);
  return node ? nameOf(node.name) : '';
}
