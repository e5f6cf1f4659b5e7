import type { Observation } from '../protocol/breakpoints.js';
import { renderMessage, type Message } from '../protocol/message.js';
import type { Feed, FeedRow, WorkerEvent, WorkerMessage } from '../protocol/messages.js';
import { loggerFrom, type Logger } from '../support/logger.js';
import { PendingOutput } from './pending-output.js';

const FLUSH_MS = 20;
/** A flooding program gets fewer turns, so that it cannot keep the server from other debug sessions. */
const FLOOD_FLUSH_MS = 500;
/** The server keeps the first and last 50,000 rows, so a backlog beyond this can lose its middle. */
const MAX_PENDING_ROWS = 400_000;

export type Note = (message: Message, again?: boolean) => void;

/** All that the worker sends. Output, rows and notes pile up, and ride on the next message or a timer. */
export class Outbox {
  readonly log: Logger = loggerFrom((level, message) => void this.transmit({ kind: 'log', level, message }));
  readonly #output = new PendingOutput();
  readonly #noted = new Set<string>();
  /** By their plain text. */
  readonly #notes = new Map<string, Message>();
  #rows: FeedRow[] = [];
  #observe: (() => Observation[]) | undefined;
  #midLine = false;
  #flushDue = false;
  #nextFlushMs = FLUSH_MS;

  constructor(private readonly transmit: (message: WorkerMessage) => Promise<void>) {}

  output(chunk: Buffer | string): void {
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    if (bytes.length > 0) this.#midLine = bytes.at(-1) !== 0x0a;
    this.#output.add(bytes);
    this.#schedule();
  }

  /** Output that must not join a line which the program has left open. */
  outputLines(text: string): void {
    if (text !== '') this.output(`${this.#midLine ? '\n' : ''}${text}${text.endsWith('\n') ? '' : '\n'}`);
  }

  row(row: FeedRow): void {
    if (this.#rows.push(row) > MAX_PENDING_ROWS)
      this.#rows.splice(MAX_PENDING_ROWS / 4, MAX_PENDING_ROWS / 2);
    this.#schedule();
  }

  /** Each text is sent once, unless it holds `again`. */
  note(message: Message, again = false): void {
    const text = renderMessage(message);
    if (!again && (this.#noted.has(text) || this.#noted.size >= 100)) return;
    if (!again) this.#noted.add(text);
    this.#notes.set(text, message);
    this.#schedule();
  }

  /** The observations have changed. They are read when the next message leaves. */
  observed(read: () => Observation[]): void {
    this.#observe = read;
    this.#schedule();
  }

  event(event: WorkerEvent): void {
    void this.send({ kind: 'event', ...event });
  }

  send(message: WorkerMessage): Promise<void> {
    const feed = this.#takeFeed();
    return this.transmit(feed ? { ...message, feed } : message);
  }

  #schedule(): void {
    if (this.#flushDue) return;
    this.#flushDue = true;
    setTimeout(() => void this.#flush(), this.#nextFlushMs);
  }

  /** A flush stays due until the write is done, so a server that does not read gets no second one. */
  async #flush(): Promise<void> {
    this.#nextFlushMs = this.#output.flooded ? FLOOD_FLUSH_MS : FLUSH_MS;
    const feed = this.#takeFeed();
    if (feed) await this.transmit({ kind: 'feed', feed });
    this.#flushDue = false;
    if (feed) this.#schedule();
  }

  #takeFeed(): Feed | undefined {
    const feed: Feed = {};
    const output = this.#output.take();
    if (output.length > 0) feed.output = output;
    if (this.#rows.length > 0) feed.rows = this.#rows;
    if (this.#notes.size > 0) {
      feed.notes = [...this.#notes.keys()];
      feed.messages = [...this.#notes.values()];
    }
    if (this.#observe) feed.observations = this.#observe();
    this.#rows = [];
    this.#notes.clear();
    this.#observe = undefined;
    return Object.keys(feed).length > 0 ? feed : undefined;
  }
}
