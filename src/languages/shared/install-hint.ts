import { platform } from '../../platform/index.js';
import type { Packages } from '../../platform/platform.js';

export type { Packages };

/** The command that installs a toolchain on this platform. */
export function installCommand(packages: Packages): string {
  return platform.installCommand(packages);
}
