export const MASK = '<masked>';

export interface Span {
  start: number;
  end: number;
}

/** Where a text holds a secret. */
export interface Secret extends Span {
  /** Its name or its shape. Two secrets of one kind are what a reader would compare. */
  kind?: string;
}

/** In order, with those that overlap made one. */
export function merged(secrets: Secret[]): Secret[] {
  const result: Secret[] = [];
  for (const secret of secrets.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = result.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else result.push({ ...secret });
  }
  return result;
}
