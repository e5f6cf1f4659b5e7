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
  values: Values;
}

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
  /** The statement that it is running. */
  statement: RecordedStatement | undefined;
  /** Its lines are being left out. */
  skipping = false;
  readonly #statements: RecordedStatement[];
  readonly #passes = new Map<number, number>();
  #values: Values;

  constructor(
    start: CallStart,
    private readonly events: EventFile,
    private readonly clip: (value: string) => string,
  ) {
    ({ id: this.id, fn: this.fn, name: this.name, depth: this.depth, isTest: this.isTest } = start);
    this.#statements = start.statements;
    this.#values = start.values;
    // C's other locals exist from the start too, and hold garbage.
    const named = this.fn.kind ? new Set() : this.fn.outline.headerWords(this.fn.line);
    const args = [...start.values].filter(([name]) => named.has(name) || RECEIVERS.includes(name));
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

  begin(statement: RecordedStatement): void {
    this.statement = statement;
    this.#passes.set(statement.line, this.passesOf(statement) + 1);
    this.events.add([this.id, statement.line]);
  }

  /** What differs from the last look was set by the current statement. */
  update(values: Values): void {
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
