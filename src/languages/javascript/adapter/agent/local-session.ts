import type { Debugger, Runtime } from 'node:inspector';

export interface Hidden {
  /** `#name` fields, and the engine's own slots such as `[[PromiseState]]`. */
  name: string;
  value: unknown;
}

interface Properties {
  privateProperties?: { name: string; value?: Runtime.RemoteObject }[];
  internalProperties?: { name: string; value?: Runtime.RemoteObject }[];
}

const GROUP = 'breakwater-local';
/** One comes for each pass at a breakpoint, and is not worth parsing. */
const NAMELESS_SCRIPT = /^\{"method":"Debugger\.scriptParsed","params":\{"scriptId":"\d+","url":"",/;
const SLOTS = /^(#|\[\[(Promise|Target))/;

interface Connection {
  dispatch(message: string): void;
  disconnect(): void;
}

interface Bindings {
  binding(name: 'inspector'): { Connection: new (receive: (text: string) => void) => Connection };
}

interface Message {
  id?: number;
  result?: unknown;
  method?: string;
  params?: unknown;
}

/**
 * The connection beneath a `Session`. In Node 20 to 24, `Session.post` builds its JSON in the program's realm, where an
 * `Object.prototype.toJSON` would garble it.
 */
function connect(receive: (text: string) => void): Connection {
  const { noDeprecation } = process;
  // Under --pending-deprecation, `process.binding` would print a warning.
  Reflect.set(process, 'noDeprecation', true);
  const binding = (process as unknown as Bindings).binding('inspector');
  if (noDeprecation === undefined) Reflect.deleteProperty(process, 'noDeprecation');
  else Reflect.set(process, 'noDeprecation', noDeprecation);
  return new binding.Connection(receive);
}

/** An inspector session on the program's own thread, where every answer and event is synchronous. */
export class LocalSession {
  /** Hands values to and from the inspector. */
  held: unknown;
  readonly #connection = connect((text) => this.#receive(text));
  #answer: unknown;
  #onScript: ((script: Debugger.ScriptParsedEventDataType) => void) | undefined;

  /** `path` is the expression that finds this object. */
  constructor(private readonly path: string) {}

  /** Nothing if the request fails. */
  post(method: string, params: object = {}): unknown {
    this.#connection.dispatch(JSON.stringify({ id: 1, method, params }));
    const answer = this.#answer;
    this.#answer = undefined;
    return answer;
  }

  /**
   * V8 turns breakpoints off for an evaluation in a frame, and on again for a global one inside that. Their conditions
   * then run, though none can pause.
   */
  runWithBreakpoints(work: () => void, timeout: number): void {
    this.held = work;
    this.post('Runtime.evaluate', { expression: `${this.path}.held()`, timeout, silent: true });
    this.held = undefined;
  }

  /** Tells of each script from now on, after it is compiled and before it runs. */
  watchScripts(listener: (script: Debugger.ScriptParsedEventDataType) => void): void {
    this.post('Debugger.enable', { maxScriptsCacheSize: 0 });
    // V8 pauses and steps by what all sessions agree on, so this one skips everything.
    this.post('Debugger.setSkipAllPauses', { skip: true });
    this.post('Debugger.setBlackboxPatterns', { patterns: ['.'] });
    this.#onScript = listener;
  }

  /** What no JavaScript can read from outside an object. */
  hidden(object: object): Hidden[] {
    this.held = object;
    const found = this.post('Runtime.evaluate', { expression: `${this.path}.held`, objectGroup: GROUP });
    const objectId = (found as Runtime.EvaluateReturnType | undefined)?.result.objectId;
    const query = { objectId, ownProperties: true, nonIndexedPropertiesOnly: true };
    const answer = this.post('Runtime.getProperties', query) as Properties | undefined;
    const slots = [...(answer?.privateProperties ?? []), ...(answer?.internalProperties ?? [])].filter(
      ({ name, value }) => SLOTS.test(name) && value && value.type !== 'function',
    );
    this.held = [];
    this.post('Runtime.callFunctionOn', {
      objectId,
      functionDeclaration: `(...values) => { ${this.path}.held = values; }`,
      arguments: slots.map(({ value }) => value),
    });
    const values = this.held as unknown[];
    this.held = undefined;
    this.post('Runtime.releaseObjectGroup', { objectGroup: GROUP });
    return slots.map(({ name }, index) => ({ name, value: values[index] }));
  }

  close(): void {
    this.#connection.disconnect();
  }

  #receive(text: string): void {
    if (NAMELESS_SCRIPT.test(text)) return;
    const { id, result, method, params } = JSON.parse(text) as Message;
    if (id !== undefined) this.#answer = result;
    else if (method === 'Debugger.scriptParsed')
      this.#onScript?.(params as Debugger.ScriptParsedEventDataType);
  }
}
