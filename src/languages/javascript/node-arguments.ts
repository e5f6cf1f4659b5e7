// Node's own command line.

/** The options whose value may be the next word. */
export const VALUED_OPTIONS = [
  '-r',
  '--require',
  '--import',
  '--loader',
  '--experimental-loader',
  '-C',
  '--conditions',
  '--env-file',
  '--input-type',
  '--title',
  '--watch-path',
  '--disable-warning',
  '--test-reporter',
  '--test-name-pattern',
];

/** We are already the debugger; these would wait for another, or take a port. */
export function isInspectFlag(word: string): boolean {
  return /^--inspect(-brk|-wait)?(=|$)/.test(word);
}

/** The index of the first word that is no option of Node's. */
function scriptIndex(args: readonly string[]): number {
  const index = args.findIndex(
    (word, at) => !word.startsWith('-') && !VALUED_OPTIONS.includes(args[at - 1] ?? ''),
  );
  return index < 0 ? args.length : index;
}

export function withoutInspectFlags(args: readonly string[]): string[] {
  const end = scriptIndex(args);
  return args.filter((word, index) => index >= end || !isInspectFlag(word));
}

/** The file that Node will run, when the arguments certainly name one. */
export function scriptOf(args: readonly string[]): string | undefined {
  const index = scriptIndex(args);
  const options = args.slice(0, index);
  if (options.some((word) => /^(-|-e|-p|-pe|--eval|--print|--test|--run)(=|$)/.test(word))) return undefined;
  // After an option that we do not know, the word may be its value.
  const script = args[index];
  const unsure = options.at(-1)?.startsWith('-') && !/\.[cm]?[jt]sx?$/.test(script ?? '');
  return unsure || script === 'inspect' ? undefined : script;
}
