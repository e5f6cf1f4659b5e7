// The table of one function's steps: its statements, and the headers of its loops.
import type { AnyNode as Node } from 'acorn';
import type { RecordedStatement } from '../../../../protocol/recording.js';
import type { FileContext, FunctionContext } from './context.js';
import type { Expressions } from './expressions.js';
import { StatementInputs } from './inputs.js';

export class Steps {
  constructor(
    private readonly file: FileContext,
    private readonly fn: FunctionContext,
    private readonly expressions: Expressions,
  ) {}

  /** Registers a statement, and gives the expression that records its start. Its expressions come next. */
  add(range: Pick<Node, 'start' | 'end'>, reads: Node[], details: Partial<RecordedStatement> = {}): string {
    const { source, tables, variables } = this.file;
    const fn = this.fn;
    const place = source.start(range);
    fn.temporaries.used = 0;
    this.expressions.probing = place?.source === fn.source;
    if (!place || !this.expressions.probing) return '0';
    const { line } = place;
    const inputs = variables && new StatementInputs(this.file, fn, range.start, reads);
    const index = tables.lines.push(inputs?.mayBlock ? -line : line) - 1;
    if (inputs) this.describe(line, source.lastLine(range, place), inputs.names, details);
    return [`${fn.frame}.at(${index})`, inputs?.probe()].filter(Boolean).join('&&');
  }

  /** Statements that share a line are described as one. */
  describe(line: number, end: number, names: Set<string>, details: Partial<RecordedStatement>): void {
    const { statements, description } = this.fn.table;
    let statement = statements.at(-1);
    if (statement?.line !== line) statements.push((statement = { line }));
    Object.assign(statement, details);
    if (end > (statement.end ?? line)) statement.end = end;
    if (names.size > 0) statement.reads = [...new Set([...(statement.reads ?? []), ...names])];
    description.end = Math.max(description.end, end);
  }

  /** Where the body of an `if` or `while` lies, if it begins on a later line. */
  bodyLines(header: Node, body: Node): Partial<RecordedStatement> {
    const { source, variables } = this.file;
    const statements = body.type === 'BlockStatement' ? body.body : [body];
    const first = variables && statements[0];
    const place = first && source.start(first);
    if (!place || place.line <= (source.start(header)?.line ?? Infinity)) return {};
    // The line of the closing brace may hold an `else if`.
    return { body: [place.line, source.lastLine(statements.at(-1) ?? body, place)] };
  }
}
