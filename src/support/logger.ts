export const LOG_LEVELS = ['error', 'warn', 'info', 'debug'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];
export type Logger = Record<LogLevel, (message: string) => void>;

export function loggerFrom(write: (level: LogLevel, message: string) => void): Logger {
  return {
    error: (message) => write('error', message),
    warn: (message) => write('warn', message),
    info: (message) => write('info', message),
    debug: (message) => write('debug', message),
  };
}

export const silentLogger: Logger = loggerFrom(() => undefined);
