import path from 'node:path';
import { foldersOf } from '../support/folders.js';

export interface Settings {
  /** Records and the token. */
  stateDir: string;
  cacheDir: string;
  adaptersFile: string;
  maxSessions: number;
  killGraceMs: number;
  heartbeatMs: number;
  startTimeoutMs: number;
  privacy: boolean;
  spareWorker: boolean;
  staleSessionMs: number;
  staleSweepMs: number;
  shellIdleMs: number;
  maxWaitMs: number;
}

const MAX_TIMER_MS = 2 ** 31 - 1;

/** An invalid value gets one warning that names its variable, and the default. */
export function readSettings(env: NodeJS.ProcessEnv, warn: (message: string) => void): Settings {
  const read = <T>(
    name: string,
    fallback: T,
    expected: string,
    parse: (text: string) => T | undefined,
  ): T => {
    const text = env[name]?.trim();
    if (!text) return fallback;
    const value = parse(text);
    if (value === undefined)
      warn(`${name} is "${text}", not ${expected}; using the default, ${String(fallback)}.`);
    return value ?? fallback;
  };
  const positive = (name: string, fallback: number): number =>
    read(name, fallback, 'a positive whole number', (text) =>
      /^\d+$/.test(text) && Number(text) > 0 && Number(text) <= MAX_TIMER_MS ? Number(text) : undefined,
    );
  const toggle = (name: string, fallback: boolean): boolean =>
    read(name, fallback, '1 or 0', (text) => {
      if (/^(1|true|on|yes)$/i.test(text)) return true;
      return /^(0|false|off|no)$/i.test(text) ? false : undefined;
    });
  const { stateDir, cacheDir, configDir } = foldersOf(env);
  return {
    stateDir,
    cacheDir,
    adaptersFile: path.resolve(env.BREAKWATER_ADAPTERS || path.join(configDir, 'adapters.json')),
    maxSessions: positive('BREAKWATER_MAX_SESSIONS', 16),
    killGraceMs: positive('BREAKWATER_KILL_GRACE_MS', 5000),
    heartbeatMs: positive('BREAKWATER_HEALTH_INTERVAL_MS', 10_000),
    startTimeoutMs: positive('BREAKWATER_START_TIMEOUT_MS', 30_000),
    privacy: toggle('BREAKWATER_PRIVACY', false),
    spareWorker: toggle('BREAKWATER_SPARE_WORKER', true),
    staleSessionMs: positive('MCP_HTTP_STALE_SESSION_MS', 1_800_000),
    staleSweepMs: positive('MCP_HTTP_STALE_SWEEP_INTERVAL_MS', 60_000),
    shellIdleMs: positive('BREAKWATER_SHELL_IDLE_MS', 1_800_000),
    maxWaitMs: positive('BREAKWATER_MAX_WAIT_MS', Infinity),
  };
}
