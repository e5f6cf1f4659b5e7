// One recorded call that has not ended: its lines, and its variables as they were last seen.
import type { RecordedStatement } from '../../../protocol/recording.js';
import type { Spender } from './budget.js';
import type { EventFile } from './event-file.js';
import type { ProjectFunction } from './functions.js';

export type Values = Map<string, string>;

export interface CallStart {
  id: number;
  parent: number;
  fn: ProjectFunction;
  statements: RecordedStatement[];
  /** Its frame's name, and its place on the stack, counted from the bottom. */
  name: string;
  depth: number;
  isTest: boolean;
  isCompiled: boolean;
  values: Values;
}

/** How Go and Rust name one. */
const CLOSURE = /\.(?:func)?\d+$|\}$/;
const RECEIVERS = ['self', 'this'];
/** A reply shows little more than this of a value. */
const VISIBLE_CHARS = 30;

/** A long value from the member at which it differs from the earlier one. */
export function fromChange(before: string, value: string): string {
  let same = 0;
  while (same < value.length && before[same] === value[same]) same++;
  const member = /^.*(?:, |[{[] ?)/s.exec(value.slice(0, same))?.[0].length ?? 0;
  return same > VISIBLE_CHARS && member > 0 ? `…${value.slice(member)}` : value;
}

export class OpenCall implements Spender {
  readonly id: number;
  readonly fn: ProjectFunction;
  readonly name: string;
  readonly depth: number;
  readonly isTest: boolean;
  /** One run of the body of Rust's `async fn` or block, which returns wherever it has to wait. */
  readonly isPoll: boolean;
  /** The statement that it is running. */
  statement: RecordedStatement | undefined;
  /** Its lines are being left out. */
  skipping = false;
  /** A panic has called it on its way up the stack, as it does a deferred function. */
  isCleanUp = false;
  readonly #statements: RecordedStatement[];
  readonly #passes = new Map<number, number>();
  /** By line, the address at which each statement first began. */
  readonly #starts = new Map<number, string>();
  #begunAt: string | undefined;
  /** The names that its source has. Any other local is the compiler's, or a macro's. */
  readonly #written: Set<string> | undefined;
  #values: Values;

  constructor(
    start: CallStart,
    private readonly events: EventFile,
    private readonly clip: (value: string) => string,
  ) {
    ({ id: this.id, fn: this.fn, name: this.name, depth: this.depth, isTest: this.isTest } = start);
    this.#statements = start.statements;
    this.#values = start.values;
    this.#written = start.isCompiled ? this.fn.outline.words(this.fn.line, this.fn.end) : undefined;
    // C's other locals exist from the start too, and hold garbage.
    const named = this.fn.kind
      ? new Set()
      : this.fn.outline.headerWords(this.fn.line, CLOSURE.test(this.fn.name));
    this.isPoll =
      this.fn.name.endsWith('}') && this.fn.outline.words(this.fn.line, this.fn.line).has('async');
    // It has yet to copy its arguments out of the future.
    if (this.isPoll) this.#values = new Map();
    const args = [...this.#values].filter(([name]) => named.has(name) || RECEIVERS.includes(name));
    events.add([
      'call',
      this.id,
      this.fn.id,
      start.parent,
      Object.fromEntries(args.map(([name, value]) => [name, clip(value)])),
    ]);
  }

  /** None for a line of only brackets, or one outside the body, as in a macro. */
  statementAt(at: number | undefined): RecordedStatement | undefined {
    return this.#statements.find(({ line, end = line }) => at !== undefined && line <= at && at <= end);
  }

  passesOf({ line }: RecordedStatement): number {
    return this.#passes.get(line) ?? 0;
  }

  /** The statements below the current one that have not run: where a loop may end. */
  get ahead(): RecordedStatement[] {
    const current = this.statement?.line ?? 0;
    return this.#statements.filter((each) => each.line > current && this.passesOf(each) === 0);
  }

  /**
   * Compilers give an earlier line to code that follows it, such as the jump out of an `if` or a destructor's call.
   * That code lies beyond the current statement's. So may a loop's header, which does begin anew.
   */
  isRemainder({ line }: RecordedStatement, address: string | undefined): boolean {
    const start = this.#starts.get(line);
    const isBack = line < (this.statement?.line ?? 0);
    const isBeyond = Number(address) > Number(this.#begunAt);
    return isBack && isBeyond && start !== undefined && start !== address && !this.fn.outline.hasLoop(line);
  }

  begin(statement: RecordedStatement, address?: string): void {
    if (address !== undefined && this.passesOf(statement) === 0) this.#starts.set(statement.line, address);
    this.statement = statement;
    this.#begunAt = address;
    this.#passes.set(statement.line, this.passesOf(statement) + 1);
    this.events.add([this.id, statement.line]);
  }

  /** What differs from the last look was set by the current statement. */
  update(seen: Values, next?: RecordedStatement): void {
    const isYetToBeSet = (name: string): boolean =>
      next !== undefined && next !== this.statement && this.fn.outline.declaresCounter(next.line, name);
    const isShown = (name: string): boolean =>
      this.#values.has(name) ||
      RECEIVERS.includes(name) ||
      (this.#written?.has(name) !== false && !isYetToBeSet(name));
    const values = new Map([...seen].filter(([name]) => isShown(name)));
    for (const [name, value] of values) {
      const before = this.#values.get(name);
      if (before !== value)
        this.events.add(['set', this.id, name, this.clip(fromChange(before ?? '', value))]);
    }
    this.#values = values;
  }

  skipLines(): void {
    if (!this.skipping) this.events.add(['skipped', this.id, 0, 0]);
    this.skipping = true;
  }
}
