import { installCommand } from '../shared/install-hint.js';

export const RUBY = /^ruby[\d.]*$/;

export function installRuby(): string {
  return installCommand({
    apt: 'ruby',
    dnf: 'ruby ruby-bundled-gems',
    brew: 'ruby',
  });
}
