import os from 'node:os';
import path from 'node:path';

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
    read(name, fallback, '1 or 0', (text) =>
      /^(1|true|on|yes)$/i.test(text) ? true : /^(0|false|off|no)$/i.test(text) ? false : undefined,
    );
  return {
    ...folders(env),
    ...(env.BREAKWATER_ADAPTERS && { adaptersFile: path.resolve(env.BREAKWATER_ADAPTERS) }),
    maxSessions: positive('BREAKWATER_MAX_SESSIONS', 16),
    killGraceMs: positive('BREAKWATER_KILL_GRACE_MS', 5000),
    heartbeatMs: positive('BREAKWATER_HEALTH_INTERVAL_MS', 10_000),
    startTimeoutMs: positive('BREAKWATER_START_TIMEOUT_MS', 30_000),
    privacy: toggle('BREAKWATER_PRIVACY', false),
    spareWorker: toggle('BREAKWATER_SPARE_WORKER', true),
    staleSessionMs: positive('MCP_HTTP_STALE_SESSION_MS', 1_800_000),
    staleSweepMs: positive('MCP_HTTP_STALE_SWEEP_INTERVAL_MS', 60_000),
  };
}

function folders(env: NodeJS.ProcessEnv): Pick<Settings, 'stateDir' | 'cacheDir' | 'adaptersFile'> {
  const under = (
    stateDir: string,
    cacheDir = path.join(stateDir, 'cache'),
    configDir = stateDir,
  ): ReturnType<typeof folders> => ({
    stateDir,
    cacheDir,
    adaptersFile: path.join(configDir, 'adapters.json'),
  });
  const ours = (base: string | undefined, fallback: string): string =>
    path.join(base && path.isAbsolute(base) ? base : path.join(os.homedir(), fallback), 'breakwater');
  if (env.BREAKWATER_HOME) return under(path.resolve(env.BREAKWATER_HOME));
  if (process.platform === 'win32') return under(ours(env.LOCALAPPDATA, 'AppData/Local'));
  if (process.platform === 'darwin')
    return under(ours(undefined, 'Library/Application Support'), ours(undefined, 'Library/Caches'));
  return under(
    ours(env.XDG_STATE_HOME, '.local/state'),
    ours(env.XDG_CACHE_HOME, '.cache'),
    ours(env.XDG_CONFIG_HOME, '.config'),
  );
}
