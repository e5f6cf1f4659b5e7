export const TIMED_OUT: unique symbol = Symbol('timed out');

/** The promise's value, or `TIMED_OUT` at the deadline or when `signal` aborts. The work itself goes on. */
export function within<T>(
  promise: Promise<T>,
  ms: number,
  signal?: AbortSignal,
): Promise<T | typeof TIMED_OUT> {
  return new Promise((resolve, reject) => {
    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', expire);
    };
    const expire = (): void => {
      release();
      resolve(TIMED_OUT);
    };
    const timer = setTimeout(expire, signal?.aborted ? 0 : Math.min(Math.max(ms, 0), 2 ** 31 - 1));
    signal?.addEventListener('abort', expire);
    promise.finally(release).then(resolve, reject);
  });
}

/** The promise's value, or a rejection with `error()` at the deadline. */
export async function byDeadline<T>(promise: Promise<T>, ms: number, error: () => Error): Promise<T> {
  const result = await within(promise, ms);
  if (result === TIMED_OUT) throw error();
  return result;
}

/** Resolves after `ms`, or at once when `signal` aborts. For backoff and polling, never in place of evidence. */
export async function delay(ms: number, signal?: AbortSignal): Promise<void> {
  await within(new Promise<never>(() => undefined), ms, signal);
}

/** Asks until the answer is not undefined, for facts that raise no event. */
export async function poll<T>(
  ask: () => T | undefined | Promise<T | undefined>,
  options: { timeoutMs: number; intervalMs?: number; signal?: AbortSignal },
): Promise<T | typeof TIMED_OUT> {
  const end = Date.now() + options.timeoutMs;
  for (;;) {
    const answer = await ask();
    if (answer !== undefined) return answer;
    if (Date.now() >= end || options.signal?.aborted) return TIMED_OUT;
    await delay(options.intervalMs ?? 5, options.signal);
  }
}
