import type { Socket } from 'node:net';
import { XMLParser } from 'fast-xml-parser';
import { debuggerError, died } from '../../../protocol/errors.js';
import { deferred, ignore, type Deferred } from '../../../support/async.js';

/** An XML element: its attributes, its text, and the kinds of children that DBGp has. */
export interface Element {
  attributes: Partial<Record<string, string>>;
  text?: string;
  property?: Element[];
  stack?: Element[];
  breakpoint?: Element[];
  error?: Element[];
  message?: Element[];
  return_value?: Element[];
}

const parser = new XMLParser({
  ignoreAttributes: false,
  attributesGroupName: 'attributes',
  attributeNamePrefix: '',
  textNodeName: 'text',
  alwaysCreateTextNode: true,
  removeNSPrefix: true,
  parseTagValue: false,
  trimValues: false,
  processEntities: false,
  attributeValueProcessor: (_name, value) => unescapeXml(value),
  isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
});

const ENTITIES: Partial<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

function unescapeXml(text: string): string {
  return text.replace(/&(?:#(\d+)|(\w+));/g, (whole, code?: string, name?: string) =>
    code ? String.fromCodePoint(Number(code)) : (ENTITIES[name ?? ''] ?? whole),
  );
}

/** Commands and replies of one DBGp connection. The engine reads commands only while the script is stopped. */
export class DbgpConnection {
  readonly #greeting = deferred<Element>();
  readonly #closed = deferred();
  readonly #pending = new Map<string, Deferred<Element>>();
  readonly greeting = this.#greeting.promise;
  readonly closed = this.#closed.promise;
  onNotify: (notification: Element) => void = ignore;
  #chunks: Buffer[] = [];
  #lastId = 0;

  constructor(private readonly socket: Socket) {
    socket.on('data', (chunk: Buffer) => this.#read(chunk));
    socket.on('error', ignore);
    socket.on('close', () => {
      for (const waiting of [this.#greeting, ...this.#pending.values()]) waiting.reject(ended());
      this.#closed.resolve();
    });
  }

  send(command: string, options: Record<string, string | number> = {}, data?: string): Promise<Element> {
    if (this.socket.destroyed) return Promise.reject(ended());
    const id = String(++this.#lastId);
    const words = Object.entries({ i: id, ...options }).map(([flag, value]) => `-${flag} ${quote(value)}`);
    if (data !== undefined) words.push('--', Buffer.from(data).toString('base64'));
    const reply = deferred<Element>();
    this.#pending.set(id, reply);
    this.socket.write(`${command} ${words.join(' ')}\0`);
    return reply.promise;
  }

  close(): void {
    this.socket.destroy();
  }

  /** A message is its length, NUL, XML and NUL. The XML holds no NUL, so the length is not needed. */
  #read(chunk: Buffer): void {
    let rest = chunk;
    for (let end = rest.indexOf(0); end >= 0; end = rest.indexOf(0)) {
      const text = Buffer.concat([...this.#chunks, rest.subarray(0, end)]).toString();
      this.#chunks = [];
      rest = rest.subarray(end + 1);
      if (text.startsWith('<')) this.#dispatch(text);
    }
    this.#chunks.push(rest);
  }

  #dispatch(xml: string): void {
    let message: Partial<Record<'init' | 'notify' | 'response', Element[]>>;
    try {
      message = parser.parse(xml) as typeof message;
    } catch {
      const id = /transaction_id="(\d+)"/.exec(xml)?.[1] ?? '';
      this.#take(id)?.reject(debuggerError('Xdebug sent a reply that is not XML.'));
      return;
    }
    message.init?.forEach(this.#greeting.resolve);
    message.notify?.forEach(this.onNotify);
    for (const response of message.response ?? []) {
      const waiting = this.#take(response.attributes.transaction_id ?? '');
      const refusal = response.error?.[0]?.message?.[0]?.text;
      if (refusal === undefined) waiting?.resolve(response);
      else waiting?.reject(debuggerError(`Xdebug: ${refusal}`));
    }
  }

  #take(id: string): Deferred<Element> | undefined {
    const waiting = this.#pending.get(id);
    this.#pending.delete(id);
    return waiting;
  }
}

function ended(): Error {
  return died('The PHP script has ended.');
}

function quote(value: string | number): string {
  const text = String(value);
  return /[\s"\\\0]/.test(text) ? `"${text.replace(/["\\]/g, '\\$&').replaceAll('\0', '\\000')}"` : text;
}
