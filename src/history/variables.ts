// Finds the entry that gave a variable, an attribute or an entry the value that it had at some moment.
import { Kind, lastBelow } from './log.js';
import type { CallRecord, Recording } from './recording.js';

/** The last `.name` or `[key]` of a path. */
const LAST_KEY = /(\.[^.[\]]+|\[[^[\]]*\])$/;

interface CallIndex {
  steps: number[];
  byName: Map<string, number[]>;
}

export class Variables {
  readonly #indexes = new Map<CallRecord, CallIndex>();

  constructor(private readonly recording: Recording) {}

  names(call: CallRecord): string[] {
    return [...this.#index(call).byName.keys()];
  }

  /** The step to which an entry belongs, or 0 for an argument. */
  stepOf(at: number): number {
    const { steps } = this.#index(this.recording.callAt(at));
    const { log } = this.recording;
    let position = lastBelow(steps, at);
    // Other lines lie between, if its step was resumed.
    while (position > 0 && log.line(steps[position] as number) !== log.line(at)) position--;
    return steps[position] ?? 0;
  }

  /** The write that `name` last got before an entry, by whatever path. Where none was recorded, a read of it. */
  source(call: CallRecord, name: string, before: number): number | undefined {
    const { log } = this.recording;
    const own = this.#index(call).byName.get(name) ?? [];
    const last = this.#withoutRereads(own, lastBelow(own, before));
    // An empty read says that the name had no value by then.
    const seen = last !== undefined && log.text(last) === '' ? undefined : last;
    const key = LAST_KEY.exec(name)?.[0];
    const holder = key === undefined ? undefined : this.source(call, name.slice(0, -key.length), before);
    // The name may have come to mean another object's attribute since this call saw it.
    if (key !== undefined && holder !== undefined && (seen === undefined || holder > seen)) {
      const written = this.#writeTo(log.object(holder), key, before);
      if (written !== undefined || seen === undefined) return written;
    }
    if (seen === undefined || log.owner(seen) === 0 || log.key(seen) === '') return seen;
    const written = this.#writeTo(log.owner(seen), log.key(seen), before);
    // A read that found another value shows that code which is not recorded wrote it later.
    if (written === undefined || (written < seen && !log.sameValue(written, seen))) return seen;
    return written;
  }

  /** The latest earlier entry of the same name in the same call that another line made. */
  beforeLoop(at: number): number | undefined {
    const { log } = this.recording;
    const own = this.#index(this.recording.callAt(at)).byName.get(log.name(at)) ?? [];
    for (let position = lastBelow(own, at); position >= 0; position--) {
      const earlier = own[position] as number;
      if (log.line(earlier) !== log.line(at)) return earlier;
    }
    return undefined;
  }

  /** A local variable is read anew when its object has changed, but it got that object earlier. */
  #withoutRereads(entries: number[], last: number): number | undefined {
    const { log } = this.recording;
    let position = last;
    for (; position > 0; position--) {
      const [at, earlier] = [entries[position] as number, entries[position - 1] as number];
      // A tuple has no id, but its parts can change.
      const canChange = log.object(at) !== 0 || /^\w*\(/.test(log.text(at));
      const isReread = log.kind(at) === Kind.read && log.owner(at) === 0 && canChange;
      if (!isReread || log.object(earlier) !== log.object(at)) break;
    }
    return entries[position];
  }

  #writeTo(object: number, key: string, before: number): number | undefined {
    const { log, writes } = this.recording;
    const into = writes.get(object) ?? [];
    const wanted = plainKey(key);
    const plain = new Map<string, string>();
    for (let position = lastBelow(into, before); position >= 0; position--) {
      const at = into[position] as number;
      const written = log.key(at);
      if (!plain.has(written)) plain.set(written, plainKey(written));
      if (plain.get(written) === wanted) return at;
    }
    return undefined;
  }

  #index(call: CallRecord): CallIndex {
    const known = this.#indexes.get(call);
    if (known) return known;
    const { log } = this.recording;
    const index: CallIndex = { steps: [], byName: new Map() };
    for (let at = call.first; at !== 0; at = log.next(at)) {
      const kind = log.kind(at);
      if (kind === Kind.line) index.steps.push(at);
      if (kind < Kind.argument || kind > Kind.read) continue;
      const entries = index.byName.get(log.name(at));
      if (entries) entries.push(at);
      else index.byName.set(log.name(at), [at]);
    }
    this.#indexes.set(call, index);
    return index;
  }
}

/** `.a`, `['a']` and `["a"]` name one thing. */
function plainKey(key: string): string {
  return key.replace(/^\.|^\[["'`]?|["'`]?\]$/g, '');
}

/** `cart.items` for `cart.items[0]`. */
export function holderOf(name: string): string | undefined {
  return LAST_KEY.test(name) ? name.replace(LAST_KEY, '') : undefined;
}

/** Where a statement read `prices[sku]`, all of `prices` adds little. */
export function holdsAny(name: string, paths: readonly string[]): boolean {
  return paths.some((each) => each.startsWith(`${name}.`) || each.startsWith(`${name}[`));
}
