import type { Invocation } from '../language.js';
import { commandName, findExecutable, shebang } from '../shared/executables.js';
import { installCommand } from '../shared/install-hint.js';

export const RUBY = /^ruby[\d.]*$/;

export function installRuby(): string {
  return installCommand({
    apt: 'ruby',
    dnf: 'ruby ruby-bundled-gems',
    brew: 'ruby',
  });
}

const TOOLS = /^(bundler?|rake|rspec|rails|rackup|puma)[\d.]*$/;

export function isRubyCommand(invocation: Invocation): boolean {
  const [word] = invocation.argv;
  const name = commandName(word);
  if (RUBY.test(name) || TOOLS.test(name) || name.endsWith('.rb')) return true;
  const file = findExecutable(word, invocation);
  return file !== undefined && RUBY.test(commandName(shebang(file)?.[0] ?? ''));
}
