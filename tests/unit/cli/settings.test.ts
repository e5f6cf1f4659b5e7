import { expect, test, vi } from 'vitest';
import { readSettings } from '../../../src/cli/settings.js';

test.for(['abc', '0', '-5', '1.5', '99999999999'])(
  '%s gets one warning that names the variable, and the default',
  (value) => {
    const warn = vi.fn();
    expect(
      readSettings({ BREAKWATER_KILL_GRACE_MS: value, BREAKWATER_MAX_SESSIONS: '3' }, warn),
    ).toMatchObject({ killGraceMs: 5000, maxSessions: 3 });
    expect(warn.mock.calls).toEqual([[expect.stringMatching(/BREAKWATER_KILL_GRACE_MS.*5000/)]]);
  },
);

test('BREAKWATER_HOME holds everything', () => {
  expect(readSettings({ BREAKWATER_HOME: '/h', BREAKWATER_PRIVACY: '1' }, vi.fn())).toMatchObject({
    stateDir: '/h',
    cacheDir: '/h/cache',
    adaptersFile: '/h/adapters.json',
    privacy: true,
  });
});
