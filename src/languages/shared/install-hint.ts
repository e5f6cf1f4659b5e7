import { existsSync } from 'node:fs';

export interface Packages {
  apt: string;
  dnf: string;
  brew: string;
  winget?: string;
}

/** The command that installs a toolchain on this platform. */
export function installCommand(packages: Packages, platform: NodeJS.Platform = process.platform): string {
  if (platform === 'darwin') return `brew install ${packages.brew}`;
  if (platform === 'win32') {
    return packages.winget ? `winget install ${packages.winget}` : `wsl sudo apt-get install ${packages.apt}`;
  }
  return existsSync('/usr/bin/dnf')
    ? `sudo dnf install ${packages.dnf}`
    : `sudo apt-get install ${packages.apt}`;
}
