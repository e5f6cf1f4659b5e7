// The one place that reads `process.platform`. Code that is loaded into the user's program imports only this file.

/** Any other Unix is taken for Linux. */
export type PlatformName = 'linux' | 'darwin' | 'win32';

const platform = process.platform;

export const platformName: PlatformName = platform === 'darwin' || platform === 'win32' ? platform : 'linux';

export const isWindows = platformName === 'win32';
