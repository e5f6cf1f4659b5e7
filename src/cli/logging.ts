import { mkdirSync, openSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Writable } from 'node:stream';
import type * as Winston from 'winston';
import { badInput, messageOf } from '../protocol/errors.js';
import { clean } from '../render/sanitise.js';
import { LOG_LEVELS, loggerFrom, type Logger, type LogLevel } from '../support/logger.js';
import { maskText } from '../support/mask.js';
import { distPath } from '../support/paths.js';

const STDERR = 2;

export interface LogOptions {
  logFile?: string;
  logLevel?: LogLevel;
  masking: boolean;
}

/** The one logger of the process. It writes to the log file, with warnings also on stderr, or else to stderr alone. */
export function createLogger({ logFile, logLevel, masking }: LogOptions): Logger {
  const level = logLevel ?? (logFile === undefined ? 'warn' : 'info');
  const file = logFile === undefined ? undefined : openLog(logFile);
  // Loading winston would double the server's start, and most runs never log a line.
  let winston: Winston.Logger | undefined;
  return loggerFrom((severity, message) => {
    if (LOG_LEVELS.indexOf(severity) > LOG_LEVELS.indexOf(level)) return;
    const safe = clean(message).trimEnd();
    const text = (masking ? maskText(safe) : safe).replaceAll('\n', '\n  | ');
    try {
      winston ??= startWinston(level, file);
      winston.log(severity, text);
    } catch {
      // The installation has been removed, and winston with it. A line of the log must not end the server.
      writer(file ?? STDERR).write(`${lineOf(severity, text)}\n`);
    }
  });
}

function lineOf(level: string, message: string): string {
  return `${new Date().toISOString()} ${level} ${message}`;
}

function openLog(file: string): number {
  try {
    mkdirSync(path.dirname(file), { recursive: true });
    return openSync(file, 'a', 0o600);
  } catch (error) {
    throw badInput(
      `The log file cannot be opened (${messageOf(error)}). Give --log-file a path that you can write.`,
    );
  }
}

function startWinston(level: LogLevel, file: number | undefined): Winston.Logger {
  const { createLogger, format, transports } = createRequire(distPath('breakwater.cjs'))(
    'winston',
  ) as typeof Winston;
  const to = (descriptor: number, own: LogLevel): Winston.transports.StreamTransportInstance =>
    new transports.Stream({ stream: writer(descriptor), level: own });
  return createLogger({
    level,
    format: format.printf((line) => lineOf(line.level, String(line.message))),
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- winston types its classes as interfaces
    transports: file === undefined ? [to(STDERR, level)] : [to(file, level), to(STDERR, 'warn')],
  });
}

/** Synchronous, so that a server's last lines survive its SIGKILL. */
function writer(descriptor: number): Writable {
  return new Writable({
    write(chunk: Buffer, _encoding, done): void {
      try {
        writeSync(descriptor, chunk);
      } catch {
        // A closed or full log must not take the server down, and there is nowhere left to say so.
      }
      done();
    },
  });
}
