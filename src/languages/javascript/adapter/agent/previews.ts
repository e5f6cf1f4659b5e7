import { inspect, types } from 'node:util';
import type { Evaluation, Variable } from '../../../../protocol/results.js';
import { clip } from '../../../../support/text.js';
import type { ValueLimits } from '../../../shared/limits.js';
import { asciiIn, bytesOf, checksumOf, inHex } from './bytes.js';
import type { Page } from './contract.js';
import { KnownValue } from './known-types.js';
import { membersOf, Placeholder, type HiddenReader, type Member, type Members } from './members.js';
import { errorText, isError, isObject, prototypeNamed, sourceOf, textOf, typeOf } from './reflect.js';

const NESTING = 3;
/** Brackets, keys and what is said of a cut take the rest of a line. */
const SHARE_FOR_MEMBERS = 0.8;

/** Values as bounded text, close to Node's own notation. It runs none of the program's code. */
export class Previews {
  readonly #room: number;

  constructor(
    private readonly hidden: HiddenReader,
    private readonly limits: ValueLimits,
  ) {
    this.#room = Math.floor(limits.valueChars * SHARE_FOR_MEMBERS);
  }

  line(value: unknown, room = this.#room, around: object[] = []): string {
    if (typeof value === 'string') return quote(value, Math.max(room, 20));
    // The commonest case, for which `inspect` is slow. Zero may be negative.
    if (typeof value === 'number' && value !== 0) return String(value);
    if (!isObject(value)) return clip(inspect(value), this.#room);
    if (around.includes(value)) return '[Circular]';
    return (
      Placeholder.textOf(value) ?? this.#special(value, room, around) ?? this.#container(value, room, around)
    );
  }

  /** As a template literal would show a string; any other value as its line. */
  plain(value: unknown): string {
    return typeof value === 'string' ? clip(value, this.limits.textPage) : this.line(value);
  }

  thrown(error: unknown): string {
    return isError(error) ? headline(error, this.#room * 2) : `thrown: ${this.line(error)}`;
  }

  variable(name: string, value: unknown, room?: number): Variable {
    const type = isObject(value) && Placeholder.textOf(value) ? undefined : typeOf(value);
    return { name, value: this.line(value, room), type };
  }

  /** A value with its children, or a page of its text. */
  open(value: unknown, { depth, start, count }: Page): Omit<Evaluation, 'expression'> {
    if (typeof value === 'string') {
      const size = Math.min(count ?? this.limits.textPage, 4 * this.limits.textPage);
      const whole = start === 0 && value.length <= size;
      const page = quote(value.slice(start, start + size), size);
      return { value: page, type: 'string', ...(!whole && { total: value.length }) };
    }
    const page = { depth, start, count: Math.min(count ?? this.limits.childPage, this.limits.nodes) };
    return {
      value: this.line(value),
      type: typeOf(value),
      ...this.#children(value, page, { left: this.limits.nodes }, []),
    };
  }

  #children(
    value: unknown,
    page: Required<Page>,
    budget: { left: number },
    around: object[],
  ): Partial<Variable> {
    if (page.depth <= 0 || budget.left <= 0 || !isObject(value) || around.includes(value)) return {};
    const target = types.isProxy(value) ? this.hidden(value)[0]?.value : undefined;
    const members = membersOf(isKnown(target) ? target : value, this.hidden);
    if (members.total === 0) return {};
    const shown = members.page(page.start, page.count);
    budget.left -= shown.length;
    const nested = { depth: page.depth - 1, start: 0, count: this.limits.nestedChildren };
    const children = shown.map((member) => ({
      ...this.variable(
        members.shape === 'map' ? this.line(member.key, 40) : clip(String(member.key), 80),
        member.value,
      ),
      ...this.#children(member.value, nested, budget, [...around, value]),
    }));
    return { children, ...(members.total > children.length && { total: members.total }) };
  }

  #special(object: object, room: number, around: object[]): string | undefined {
    if (types.isProxy(object)) {
      const [target] = typeof object === 'function' ? [] : this.hidden(object);
      if (!target) return '[Proxy]';
      const text = this.line(target.value, room, [...around, object]);
      return isKnown(target.value) ? text : `Proxy(${text})`;
    }
    if (typeof object === 'function') {
      const name = clip(textOf(object, 'name') ?? '', 80) || '(anonymous)';
      return sourceOf(object).startsWith('class') ? `[class ${name}]` : `[Function: ${name}]`;
    }
    if (types.isPromise(object)) {
      const [state, result] = this.hidden(object);
      if (state?.value === 'pending') return 'Promise { <pending> }';
      const outcome = this.line(result?.value, room, [...around, object]);
      return `Promise { ${state?.value === 'rejected' ? '<rejected> ' : ''}${outcome} }`;
    }
    if (isError(object)) return headline(object, room);
    if (types.isDate(object)) return inspect(new Date(Date.prototype.getTime.call(object)));
    if (types.isRegExp(object)) return clip(String(new RegExp(object)), room);
    if (types.isStringObject(object))
      return `[String: ${this.line(String.prototype.valueOf.call(object), room)}]`;
    if (types.isNumberObject(object)) return `[Number: ${Number.prototype.valueOf.call(object)}]`;
    const known = KnownValue.of(object);
    const text = known?.type.text && known.read(known.type.text);
    if (typeof text === 'string') return `${typeOf(object)} ${this.line(text, room)}`;
    return rawBytes(object, room);
  }

  #container(object: object, room: number, around: object[]): string {
    const members = membersOf(object, this.hidden);
    const parts: string[] = [];
    let left = room;
    for (const member of around.length < NESTING
      ? members.page(0, members.leading ?? Math.ceil(room / 3))
      : []) {
      if (left <= 0) break;
      // Each member leaves room for those after it.
      const share = members.total - parts.length > 1 ? Math.min(left, room / 2) : left;
      const part = this.#member(members, member, Math.floor(share), [...around, object]);
      parts.push(part);
      left -= part.length + 2;
    }
    const cut = members.total - parts.length;
    if (cut > 0) parts.push(parts.length > 0 ? `… ${cut} more` : '…');
    const type = typeOf(object);
    const body = parts.join(', ');
    if (members.shape === 'list' && !types.isSet(object)) {
      if (type === 'Array' && cut === 0) return `[${body}]`;
      const bytes = bytesOf(object);
      return `${type}(${members.total})${bytes ? checksumOf(bytes, members.total) : ''} [${body}]`;
    }
    const label = members.shape === 'record' ? type : `${type}(${members.total})`;
    return `${label === 'Object' ? '' : `${label} `}${body ? `{ ${body} }` : '{}'}`;
  }

  #member({ shape }: Members, { key, value }: Member, room: number, around: object[]): string {
    const text = this.line(value, room, around);
    if (shape === 'list') return text;
    if (shape === 'map') return `${this.line(key, 30, around)} => ${text}`;
    const name = String(key);
    if (typeof key === 'symbol') return `[${clip(name, 40)}]: ${text}`;
    return `${/^#?[\w$]{1,60}$/.test(name) ? name : quote(name, 40)}: ${text}`;
  }
}

/** DOM libraries make proxies of forms and of lists of nodes, which their users need not know. */
function isKnown(target: unknown): target is object {
  return isObject(target) && !types.isProxy(target) && KnownValue.of(target) !== undefined;
}

/** Nothing for a typed array other than a Buffer, which reads better as a list of numbers. */
function rawBytes(object: object, room: number): string | undefined {
  const bytes = types.isTypedArray(object) && !prototypeNamed(object, 'Buffer') ? undefined : bytesOf(object);
  if (!bytes) return undefined;
  const size = Math.max(room, 20);
  const text = asciiIn(bytes, size);
  const shown =
    text === undefined ? inHex(bytes, size) : quote(text, size) + (bytes.length > size ? '…' : '');
  return `${typeOf(object)}(${bytes.length})${checksumOf(bytes, bytes.length)} ${shown}`;
}

function quote(text: string, size: number): string {
  const shown = text.slice(0, size);
  // `inspect` is slow, and most text has nothing to escape.
  const quoted = /[^ -~]|['\\]/.test(shown)
    ? inspect(shown, { breakLength: Infinity, maxStringLength: null })
    : `'${shown}'`;
  return text.length > size ? `${quoted}… (${text.length} chars)` : quoted;
}

function headline(error: object, room: number): string {
  const message = clip(errorText(error, 'message'), Math.max(room, 40)).replace(/\s*\n\s*/g, ' ');
  return `${errorText(error, 'name')}${message && ': '}${message}`;
}
