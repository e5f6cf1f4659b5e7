import path from 'node:path';
import type { Language } from '../language.js';
import { commandName } from '../shared/executables.js';
import type { Declaration } from './declaration.js';
import { readDeclarations } from './file.js';
import type { Starter } from './start.js';
import { matcher } from './template.js';

function toLanguage(declaration: Declaration, configDir: string): Language {
  const { name, extensions, commands, launch, attach } = declaration;
  const isOwnCommand = (word: string): boolean => matcher(commands)(commandName(word));
  const start = async (): Promise<Starter> =>
    new (await import('./start.js')).Starter(declaration, configDir, isOwnCommand);
  return {
    name,
    aliases: [],
    extensions,
    recognises: ({ argv: [first] }) =>
      launch !== undefined && (isOwnCommand(first) || extensions.includes(path.extname(first))),
    recognisesTarget: ({ executable, argv = [] }) =>
      Object.keys(attach).length > 0 &&
      [executable, argv[0]].some((word) => word !== undefined && isOwnCommand(word)),
    launch: async (plan, host) => (await start()).launch(plan, host),
    attach: async (plan, host) => (await start()).attach(plan, host),
    selfTests: () => [],
  };
}

/** The debuggers that the user's adapters file declares. Throws an `input` error if the file is faulty. */
export function configuredLanguages(file: string | undefined): Language[] {
  if (file === undefined) return [];
  return readDeclarations(file).map((declaration) => toLanguage(declaration, path.dirname(file)));
}
