import { createHash, timingSafeEqual } from 'node:crypto';

/** Digests have one length, so the time taken tells nothing of the secret's. */
export function sameSecret(given: string, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}
