import { Session, type Debugger, type Runtime } from 'node:inspector';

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
const SLOTS = /^(#|\[\[(Promise|Target))/;

/** An inspector session on the program's own thread, where every answer and event is synchronous. */
export class LocalSession {
  /** Hands values to and from the inspector. */
  held: unknown;
  readonly #session = new Session();

  /** `path` is the expression that finds this object from the global one. */
  constructor(private readonly path: string) {
    this.#session.connect();
  }

  post(method: string, params: object = {}): unknown {
    let answer: unknown;
    this.#session.post(method, params, (_error, result) => (answer = result));
    return answer;
  }

  /** Tells of each script from now on, after it is compiled and before it runs. */
  watchScripts(listener: (script: Debugger.ScriptParsedEventDataType) => void): void {
    this.post('Debugger.enable', { maxScriptsCacheSize: 0 });
    // V8 pauses and steps by what all sessions agree on, so this one skips everything.
    this.post('Debugger.setSkipAllPauses', { skip: true });
    this.post('Debugger.setBlackboxPatterns', { patterns: ['.'] });
    this.#session.on('Debugger.scriptParsed', ({ params }) => listener(params));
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
    this.#session.disconnect();
  }
}
