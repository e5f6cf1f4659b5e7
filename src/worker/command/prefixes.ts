// Commands that only run another one, such as `nice -n 5 python app.py`.
import path from 'node:path';

/** Its place runs up to the word that follows it. */
export interface Prefix {
  name: string;
  pos: number;
  end: number;
  /** False for those under which a program cannot be debugged. */
  isKept: boolean;
}

interface Syntax {
  /** The options whose value is the next word. */
  valued?: string;
  /** The words between its options and the command. */
  operands?: number;
  /** With one of these options, no command follows as separate words. */
  unless?: RegExp;
}

const PREFIXES = new Map<string, Syntax>(
  Object.entries({
    command: { unless: /^-[vV]/ },
    env: { valued: '-u -C --unset --chdir', unless: /^(-S|--split-string)/ },
    exec: { valued: '-a' },
    ionice: { valued: '-c -n' },
    nice: { valued: '-n --adjustment' },
    nohup: {},
    stdbuf: { valued: '-i -o -e' },
    sudo: { valued: '-u -g -C -D -p --user --group' },
    taskset: { operands: 1, unless: /^-\w*p/ },
    time: { valued: '-f -o --format --output' },
    timeout: { valued: '-s -k --signal --kill-after', operands: 1 },
    xargs: { valued: '-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs' },
  }),
);

/** `index` is that of the first word of the command that they run. */
export function skipPrefixes(words: readonly { text: string; pos: number }[]): {
  prefixes: Prefix[];
  index: number;
} {
  const prefixes: Prefix[] = [];
  let index = 0;
  for (let word = words[0]; word; word = words[index]) {
    const name = word.text.startsWith('/') ? path.basename(word.text) : word.text;
    const syntax = PREFIXES.get(name);
    const texts = words.slice(index + 1).map(({ text }) => text);
    const count = syntax && countArguments(texts, syntax);
    const next = count === undefined ? undefined : words[index + 1 + count];
    if (!next) break;
    prefixes.push({ name, pos: word.pos, end: next.pos, isKept: name !== 'timeout' && name !== 'sudo' });
    index = words.indexOf(next);
  }
  return { prefixes, index };
}

function countArguments(words: string[], { valued = '', operands = 0, unless }: Syntax): number | undefined {
  let count = 0;
  for (let word = words[0]; word !== undefined && /^(-|\w+=)/.test(word); word = words[count]) {
    if (unless?.test(word)) return undefined;
    count += valued.split(' ').includes(word) ? 2 : 1;
  }
  return count + operands;
}
