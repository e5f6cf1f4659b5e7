// The bearer token: whoever has it can run any command as this user.
import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { badInput } from '../../protocol/errors.js';
import { explainWriteFailure } from '../../protocol/write-failure.js';
import { sameSecret } from '../../support/secret.js';

/** A link never replaces a file or shows half of one, so servers that start together agree on the token. */
function create(file: string): void {
  mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600 });
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The token in this file, which is made on first use. Only its owner can read it afterwards. */
export function storedToken(file: string): string {
  try {
    if (!existsSync(file)) create(file);
    chmodSync(file, 0o600);
  } catch (error) {
    throw explainWriteFailure(error, path.dirname(file), 'BREAKWATER_HOME');
  }
  const token = readFileSync(file, 'utf8').trim();
  if (token === '')
    throw badInput(`${file} is empty. Delete it to get a new token, or set BREAKWATER_TOKEN.`);
  return token;
}

export function carriesToken(authorization: string | undefined, token: string): boolean {
  const given = /^Bearer +(.+)$/i.exec(authorization ?? '')?.[1];
  return given !== undefined && sameSecret(given, token);
}
