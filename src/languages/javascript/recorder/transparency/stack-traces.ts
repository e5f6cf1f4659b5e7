// Keeps stack traces as they are in a plain run. Vitest and Jest find an inline snapshot's place by its column.
import path from 'node:path';
import { isObject } from '../runtime/properties.js';
import type { RecordedFile } from '../runtime/recorded-file.js';
import { OriginalCode } from './original-code.js';

type CallSite = NodeJS.CallSite;
type Prepare = (error: Error, sites: CallSite[]) => unknown;
export interface ErrorClass {
  prepareStackTrace?: unknown;
}

/** A place in instrumented code, by its offset in the code as it was. */
export interface Origin {
  file: RecordedFile;
  offset: number;
}

const OUR_BUNDLES = path.join(import.meta.dirname, 'node-recorder');

export class StackTraces {
  readonly #origins = new WeakMap<object, Origin>();
  readonly #frames = new WeakMap<object, Origin[]>();
  /** Each function that we hand out as `prepareStackTrace`, with the one that it passes on to. */
  readonly #wrapped = new WeakMap<object, unknown>();
  /** For each CommonJS file, the frames below our `_compile`. */
  readonly #below = new Map<string, CallSite[]>();

  /** `beforeFormatting` may still change the error's message. */
  constructor(
    private readonly files: Map<string, RecordedFile>,
    private readonly beforeFormatting: (error: Error, origin: Origin) => void,
  ) {}

  /** Whatever the program assigns to `prepareStackTrace` gets corrected call sites too. */
  install(errorClass: ErrorClass, fallback: unknown): void {
    const wrap = (given: unknown): Prepare => {
      if (typeof given === 'function' && this.#wrapped.has(given)) return given as Prepare;
      const format = [given, fallback, plainFormat].find((each) => typeof each === 'function') as Prepare;
      const prepare: Prepare = (error, sites) => format.call(errorClass, error, this.#correct(error, sites));
      this.#wrapped.set(prepare, given);
      return prepare;
    };
    let prepare = wrap(errorClass.prepareStackTrace);
    Object.defineProperty(errorClass, 'prepareStackTrace', {
      configurable: true,
      enumerable: false,
      get: () => prepare,
      set(this: object, value: unknown) {
        // A subclass of Error inherits this setter.
        if (this === errorClass) prepare = wrap(value);
        else Object.defineProperty(this, 'prepareStackTrace', { value, writable: true, configurable: true });
      },
    });
  }

  /** The innermost place of an error's stack, if that is in instrumented code. */
  originOf(error: unknown): Origin | undefined {
    return this.#origins.get(error as object);
  }

  /** All the places of its stack that are in instrumented code, innermost first. */
  framesOf(error: unknown): Origin[] {
    return this.#frames.get(error as object) ?? [];
  }

  /** Our frame takes one of a stack's ten places. These frames fill the place again. */
  keepFramesBelow(file: string): void {
    Error.prepareStackTrace = (_, sites) => sites;
    Error.stackTraceLimit = 16;
    this.#below.set(file, (new Error().stack as unknown as CallSite[]).filter(isNotOurs));
    Reflect.deleteProperty(Error, 'prepareStackTrace');
  }

  #correct(error: Error, sites: CallSite[]): CallSite[] {
    const { length } = sites;
    const ours = sites.findIndex((site) => !isNotOurs(site));
    const below = ours >= 2 ? this.#below.get(sites[ours - 2]?.getFileName() ?? '') : undefined;
    const kept = Array.prototype.filter.call(sites, isNotOurs) as CallSite[];
    const missing = below?.slice(kept.length - ours, length - ours) ?? [];
    const frames: Origin[] = [];
    // A library may pass on call sites of its own, with anything for the error.
    if (!isObject(error)) return sites;
    this.#frames.set(error, frames);
    let first = true;
    sites.length = 0;
    for (const site of [...kept, ...missing]) {
      const file = this.files.get(site.getFileName() ?? '');
      const corrected = file ? correctedSite(site, OriginalCode.of(file)) : site;
      if (file) {
        const offset = OriginalCode.of(file).offset(
          site.getLineNumber() ?? 1,
          corrected.getColumnNumber() ?? 1,
        );
        frames.push({ file, offset });
        if (first) {
          this.#origins.set(error, { file, offset });
          this.beforeFormatting(error, { file, offset });
        }
      }
      // Built-in functions have no file.
      first &&= !site.getFileName();
      Object.defineProperty(sites, sites.length, {
        value: corrected,
        writable: true,
        enumerable: true,
        configurable: true,
      });
    }
    return sites;
  }
}

/** Node's types leave out a call site's `toString`. */
function textOf(site: CallSite): string {
  return (site as { toString(): string }).toString();
}

function isNotOurs(site: CallSite): boolean {
  return !site.getFileName()?.startsWith(OUR_BUNDLES);
}

/** V8's call sites cannot be changed. Libraries copy one by its prototype's methods, so this has a prototype too. */
function correctedSite(site: CallSite, code: OriginalCode): CallSite {
  const methods: Record<string, () => unknown> = {};
  for (const name of Object.getOwnPropertyNames(Object.getPrototypeOf(site))) {
    if (name !== 'constructor') methods[name] = () => site[name as keyof CallSite]();
  }
  const line = site.getLineNumber() ?? 1;
  const column = code.column(line, site.getColumnNumber() ?? 1);
  const withoutProbes = (name: unknown): unknown =>
    typeof name === 'string' ? name.replace(/\$bw\w*\.(stored\.|returns\.)?/g, '') : name;
  const { getFunctionName, getEnclosingLineNumber, getEnclosingColumnNumber } = methods;
  return Object.create({
    ...methods,
    getColumnNumber: () => column,
    getEnclosingColumnNumber: () =>
      code.column(Number(getEnclosingLineNumber?.()), Number(getEnclosingColumnNumber?.())),
    getFunctionName: () => withoutProbes(getFunctionName?.()),
    toString: () => withoutProbes(textOf(site).replace(/:\d+(\)?)$/, `:${column}$1`)),
  }) as CallSite;
}

/** Before 20.12, Node has no `prepareStackTrace` of its own to pass on to. */
function plainFormat(error: Error, sites: CallSite[]): string {
  return [Error.prototype.toString.call(error), ...sites.map(textOf)].join('\n    at ');
}
