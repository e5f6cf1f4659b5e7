// Draws faults at random lines of a package, and prints those that its tests notice, as lines of a list.
//
//   npx tsx bench/explain/draw.ts LANGUAGE PACKAGE VERSION --files src/a.c --build 'make' --commands ./test_a ./test_b
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createHash } from 'node:crypto';
import { program } from 'commander';
import { Outline } from '../../src/worker/recording/stepping/outline.js';
import type { Bug } from './bugs.js';
import { release, STORE } from './releases.js';

const RUN_SECONDS = 300;
const SWAPS: Record<string, string> = {
  '==': '!=',
  '!=': '==',
  '===': '!==',
  '!==': '===',
  '<': '<=',
  '<=': '<',
  '>': '>=',
  '>=': '>',
  '&&': '||',
  '||': '&&',
  '+': '-',
  '-': '+',
  '0': '1',
  '1': '2',
  true: 'false',
  false: 'true',
};
/** Strings and comments are matched too, so that what is in them is not. */
const TOKEN =
  /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/[/*].*|^\s*[*#].*|(?<= )(?:[=!]==?|[<>]=?|&&|\|\||[-+])(?= )|(?<![\w.])(?:[01]|true|false)(?![\w.])/g;
const WITH_KEYWORD = /^\s*(?:[\w()]+ )*?(?:func (?:\(.*?\) )?|fn |def (?:self\.)?|function )(\w+[?!]?)/;
const WITH_TYPE = /^\s*(?!(?:else|return|new|if|for|while|switch)\b)\w[\w\s*<>[\](),.?]*?[\s*](\w+)\([^;]*$/;

const options = program
  .argument('<language>')
  .argument('<package>')
  .argument('<version>')
  .requiredOption('--files <files...>', 'where a fault may be')
  .requiredOption('--commands <commands...>', 'they run the tests; a fault gets the first that fails')
  .option('--build <command>', 'a fault with which this fails is left out')
  .option('--seed <text>', 'fixes the order of the draw', '1')
  .option('--count <number>', 'how many to keep, each in another function', '3')
  .parse()
  .opts<{ files: string[]; commands: string[]; build?: string; seed: string; count: string }>();
const [language, name, version] = program.args as [Bug['language'], string, string];
const folder = path.join(STORE, 'draw', language);

type Fault = Pick<Bug, 'file' | 'function' | 'lines'> & { edit: [number, number, number, string] };

function faultsIn(file: string): Fault[] {
  const text = readFileSync(path.join(folder, file), 'utf8');
  const outline = new Outline(text);
  const header = language === 'c' || language === 'java' ? WITH_TYPE : WITH_KEYWORD;
  const faults: Fault[] = [];
  let around: Pick<Bug, 'function' | 'lines'> | undefined;
  for (const [index, source] of text.split('\n').entries()) {
    const line = index + 1;
    if (!around || line > around.lines[1]) {
      const found = header.exec(source)?.[1];
      around = found === undefined ? undefined : { function: found, lines: [line, outline.endOf(line)] };
      continue;
    }
    for (const { 0: token, index: start } of source.matchAll(TOKEN)) {
      const swapped = SWAPS[token];
      if (swapped) faults.push({ file, edit: [line, start, start + token.length, swapped], ...around });
    }
  }
  return faults;
}

/** Null for one that had to be ended. */
function exitOf(command: string): number | null {
  const { status } = spawnSync('timeout', [String(RUN_SECONDS), 'sh', '-c', command], {
    cwd: folder,
    stdio: 'ignore',
  });
  return status === 124 ? null : status;
}

function failingCommand({ file, edit: [line, start, end, text] }: Fault): string | undefined {
  const original = readFileSync(path.join(folder, file), 'utf8');
  const lines = original.split('\n');
  lines[line - 1] = `${lines[line - 1]?.slice(0, start)}${text}${lines[line - 1]?.slice(end)}`;
  writeFileSync(path.join(folder, file), lines.join('\n'));
  try {
    return exitOf(options.build ?? 'true') === 0
      ? options.commands.find((command) => exitOf(command))
      : undefined;
  } finally {
    writeFileSync(path.join(folder, file), original);
  }
}

rmSync(folder, { recursive: true, force: true });
cpSync(release({ language, package: name }, version), folder, { recursive: true });
if ([options.build ?? 'true', ...options.commands].some((command) => exitOf(command) !== 0))
  throw new Error(`The build or the tests fail with no fault put in. Try them in ${folder}.`);

const lot = (fault: Fault): string =>
  createHash('sha256')
    .update(options.seed + JSON.stringify(fault))
    .digest('hex');
const kept = new Set<string>();
for (const fault of options.files.flatMap(faultsIn).sort((a, b) => lot(a).localeCompare(lot(b)))) {
  if (kept.size === Number(options.count)) break;
  const place = `${fault.file}:${fault.lines[0]}`;
  const command = kept.has(place) ? undefined : failingCommand(fault);
  if (command === undefined) continue;
  kept.add(place);
  console.log(
    JSON.stringify({ language, package: name, new: version, ...fault, build: options.build, command }),
  );
}
