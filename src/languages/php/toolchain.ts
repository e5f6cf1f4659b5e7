import { installCommand } from '../shared/install-hint.js';

export const PHP = /^php[\d.]*$/;

export function installPhp(): string {
  return installCommand({
    apt: 'php-cli php-xdebug',
    dnf: 'php-cli php-process php-pecl-xdebug3',
    brew: 'php && pecl install xdebug',
  });
}
