export const MISSES_ALLOWED = 3;

/** Pings at an interval. Misses are counted per ping, not by the clock, so a machine's sleep is one miss at most. */
export class Heartbeat {
  #timer: NodeJS.Timeout | undefined;
  #unanswered = 0;

  constructor(
    private readonly intervalMs: number,
    private readonly ping: () => void,
    private readonly onLost: () => void,
  ) {}

  start(): void {
    this.#timer ??= setInterval(() => this.#beat(), this.intervalMs).unref();
  }

  answered(): void {
    this.#unanswered = 0;
  }

  stop(): void {
    clearInterval(this.#timer);
  }

  #beat(): void {
    if (this.#unanswered++ < MISSES_ALLOWED) return this.ping();
    this.stop();
    this.onLost();
  }
}
