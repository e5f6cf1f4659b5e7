import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import { BreakwaterError, debuggerError, type ErrorKind } from '../../../protocol/errors.js';
import { ignore } from '../../../support/async.js';
import type { DbgpConnection, Element } from './connection.js';
import { nameOf, preview, sizeOf, textOf, typeOf } from './notation.js';

/** A whole context, or with `name` one value in it. `level` counts frames from the innermost. */
interface Handle {
  level: number;
  context: number;
  name?: string;
}

const LOCALS = 0;
const GLOBALS = 1;
/** The global array that keeps the results of evaluations, so that they can be opened. */
const HELD = '__breakwater';
const HIDDEN = /^\$(__breakwater|_[A-Z]+$|GLOBALS$)|^::$/;
const PREVIEW = { max_depth: 2, max_children: 12, max_data: 200 };
const TEXT_BYTES = 1_000_000;

/** A PHP expression for this text. */
export function phpString(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}

/** Reads and evaluates values. Its references last for one stop. */
export class Variables {
  #handles: Handle[] = [];
  #held = 0;

  constructor(private readonly dbgp: DbgpConnection) {}

  /** Results must not keep the program's objects alive. */
  forget(): void {
    if (this.#held > 0) this.dbgp.send('eval', {}, '\\Breakwater\\Evaluation::forget()').catch(ignore);
    this.#handles = [];
    this.#held = 0;
  }

  scopes(level: number): Dap.Scope[] {
    return [
      { name: 'Locals', variablesReference: this.#refer({ level, context: LOCALS }), expensive: false },
      { name: 'Globals', variablesReference: this.#refer({ level, context: GLOBALS }), expensive: false },
    ];
  }

  async children({
    variablesReference,
    start = 0,
    count = 100,
  }: Dap.VariablesArguments): Promise<Dap.Variable[]> {
    const handle = this.#handles[variablesReference - 1];
    if (!handle) throw debuggerError('That value belongs to an earlier stop.');
    const properties = await (handle.name === undefined
      ? this.#context(handle)
      : this.#page(handle, start, count));
    return properties.map((property) => this.#toVariable(property, handle));
  }

  /** Xdebug's eval knows only the innermost frame, but property_set evaluates its value in any. */
  async evaluate(expression: string, level: number, file: string, seconds: number): Promise<Dap.Variable> {
    const slot = this.#held++;
    const code = `eval(\\Breakwater\\Evaluation::code(${phpString(expression)}, ${phpString(file)}, ${seconds}))`;
    const handle = { level: 0, context: GLOBALS, name: `$${HELD}[${slot}]` };
    const [outcome, error, value] = await Promise.all([
      this.dbgp.send('property_set', { d: level, n: `$GLOBALS['${HELD}'][${slot}]` }, code),
      this.call('\\Breakwater\\Evaluation::finish()'),
      this.#property(handle, { ...PREVIEW, max_data: TEXT_BYTES }, 0).catch(ignore),
    ]);
    const [kind, ...words] = error.split(' ');
    if (kind) throw new BreakwaterError(kind as ErrorKind, words.join(' '));
    if (outcome.attributes.success !== '1' || !value) throw debuggerError('PHP could not evaluate it.');
    const variable = this.#toVariable(value, handle);
    return value.attributes.type === 'string' ? { ...variable, value: preview(value, TEXT_BYTES) } : variable;
  }

  /** Calls the helper, and returns its result as text. */
  async call(code: string): Promise<string> {
    const { property } = await this.#send('eval', {}, { max_data: TEXT_BYTES }, code);
    return property?.[0] ? textOf(property[0]) : '';
  }

  /** For a value that comes unasked, as a returned one does. */
  limitToPreviews(): void {
    this.#limit(PREVIEW);
  }

  async #context({ level, context }: Handle): Promise<Element[]> {
    const { property = [] } = await this.#send('context_get', { d: level, c: context }, PREVIEW);
    return property.filter((each) => each.attributes.type !== 'uninitialized' && !HIDDEN.test(nameOf(each)));
  }

  /** DBGp has only whole pages, so a range may lie across two. */
  async #page(handle: Handle, start: number, count: number): Promise<Element[]> {
    const first = Math.floor(start / count);
    const pages = start % count === 0 ? [first] : [first, first + 1];
    const limits = { ...PREVIEW, max_children: count };
    const parents = await Promise.all(pages.map((page) => this.#property(handle, limits, page)));
    return parents.flatMap((parent) => parent?.property ?? []).slice(start % count, (start % count) + count);
  }

  async #property(
    { level, context, name = '' }: Handle,
    limits: object,
    page: number,
  ): Promise<Element | undefined> {
    return (await this.#send('property_get', { d: level, c: context, n: name, p: page }, limits))
      .property?.[0];
  }

  #send(
    command: string,
    options: Record<string, string | number>,
    limits: object,
    data?: string,
  ): Promise<Element> {
    this.#limit(limits);
    return this.dbgp.send(command, options, data);
  }

  #limit(limits: object): void {
    for (const [n, v] of Object.entries(limits))
      this.dbgp.send('feature_set', { n, v: Number(v) }).catch(ignore);
  }

  #toVariable(property: Element, parent: Handle): Dap.Variable {
    const size = sizeOf(property);
    const name = property.attributes.fullname;
    return {
      name: nameOf(property),
      value: preview(property),
      type: typeOf(property),
      indexedVariables: size,
      variablesReference: size > 0 && name !== undefined ? this.#refer({ ...parent, name }) : 0,
    };
  }

  #refer(handle: Handle): number {
    return this.#handles.push(handle);
  }
}
