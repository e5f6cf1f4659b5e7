// Takes `go run` and `go test` apart into a build and the arguments of what it builds.
import { badInput } from '../../../protocol/errors.js';

export interface GoCommand {
  verb: 'run' | 'test';
  /** From `-C`. */
  folder: string;
  buildFlags: string[];
  /** Packages, or the files of one. */
  targets: string[];
  args: string[];
  /** Flags that were left out. */
  ignored: string[];
}

const words = (list: string): Set<string> => new Set(list.split(' '));

const BUILD_VALUES = words(
  'C p asmflags buildmode compiler gccgoflags gcflags installsuffix ldflags mod modfile overlay pgo pkgdir tags toolexec',
);
const BUILD_SWITCHES = words('a race msan asan work x buildvcs linkshared modcacherw');
const TEST_VALUES = words(
  'bench benchtime blockprofile blockprofilerate count cpu cpuprofile fuzz fuzztime fuzzminimizetime list memprofile memprofilerate mutexprofile mutexprofilefraction outputdir parallel run shuffle skip trace',
);
const TEST_SWITCHES = words('artifacts benchmem failfast fullpath short v');
/** They rewrite the code or its paths, wrap the program or its output, or would end a paused test. */
const IGNORED_VALUES = words('covermode coverpkg coverprofile exec o timeout vet');
const IGNORED_SWITCHES = words('cover json trimpath');
const RUNS_NOTHING = words('c n');

export interface Flag {
  name: string;
  value: string | undefined;
}

/** Takes a flag off the front of `rest`, with its value if it is known to have one. */
function takeFlag(rest: string[]): Flag {
  const [, name = '', value] = /^--?(?:test\.)?([^=]*)(?:=(.*))?$/s.exec(rest.shift() ?? '') ?? [];
  const takesValue = [BUILD_VALUES, TEST_VALUES, IGNORED_VALUES].some((set) => set.has(name));
  if (!takesValue || value !== undefined) return { name, value };
  if (rest.length === 0) throw badInput(`-${name} needs a value.`);
  return { name, value: rest.shift() };
}

function spell({ name, value }: Flag, prefix = ''): string {
  return `-${prefix}${name}${value === undefined ? '' : `=${value}`}`;
}

function addBuildFlag(command: GoCommand, flag: Flag): void {
  if (RUNS_NOTHING.has(flag.name))
    throw badInput(`With -${flag.name}, go ${command.verb} runs nothing. Leave it out.`);
  if (flag.name === 'C') command.folder = flag.value ?? '.';
  else if (IGNORED_VALUES.has(flag.name) || IGNORED_SWITCHES.has(flag.name))
    command.ignored.push(`-${flag.name}`);
  else command.buildFlags.push(spell(flag));
}

function parseRun(command: GoCommand, rest: string[]): void {
  while (rest[0]?.startsWith('-')) addBuildFlag(command, takeFlag(rest));
  while (rest[0]?.endsWith('.go')) command.targets.push(...rest.splice(0, 1));
  if (command.targets.length === 0) command.targets = rest.splice(0, 1);
  const [target] = command.targets;
  if (target === undefined) throw badInput('go run needs a package or files, as in: go run .');
  if (target.includes('@')) {
    throw badInput(`Build it first, then launch the binary: go install -gcflags="all=-N -l" ${target}`);
  }
  command.args = rest;
}

function parseTest(command: GoCommand, rest: string[]): void {
  const forBuild = [BUILD_VALUES, BUILD_SWITCHES, IGNORED_VALUES, IGNORED_SWITCHES, RUNS_NOTHING];
  // As for `go test`, no package comes after a flag of the test's own, nor after the first list of them.
  let takesTargets = true;
  for (let word = rest[0]; word !== undefined; word = rest[0]) {
    if (/^--?args$/.test(word) || word === '--') {
      command.args.push(...rest.splice(0).slice(word === '--' ? 0 : 1));
    } else if (!word.startsWith('-')) {
      (takesTargets ? command.targets : command.args).push(...rest.splice(0, 1));
    } else {
      const flag = takeFlag(rest);
      const isStandard = TEST_VALUES.has(flag.name) || TEST_SWITCHES.has(flag.name);
      const isForBuild = forBuild.some((set) => set.has(flag.name));
      if (isForBuild) addBuildFlag(command, flag);
      else command.args.push(isStandard ? spell(flag, 'test.') : word);
      takesTargets &&= command.targets.length === 0 && (isStandard || isForBuild);
    }
  }
  if (command.targets.length === 0) command.targets = ['.'];
}

/** `argv` is what follows `go`. */
export function parseGoCommand(argv: readonly string[]): GoCommand {
  const rest = [...argv];
  const folder = /^--?C(=|$)/.test(rest[0] ?? '') ? takeFlag(rest).value : undefined;
  const verb = rest.shift();
  if (verb !== 'run' && verb !== 'test') {
    throw badInput(`"go ${verb ?? ''}" runs no code of yours. Launch go run, go test, or a built binary.`);
  }
  const command: GoCommand = {
    verb,
    folder: folder ?? '.',
    buildFlags: [],
    targets: [],
    args: [],
    ignored: [],
  };
  (verb === 'run' ? parseRun : parseTest)(command, rest);
  return command;
}

/** Where a command's own flags are, for one that the real `go` is to run. */
export interface FlaggedCommand {
  /** Up to and with the verb. */
  head: string[];
  verb: 'run' | 'test';
  /** The flags that were taken out. */
  taken: Flag[];
  rest: string[];
  /** For `go run`. */
  target?: string;
}

/** Takes the named flags out of `go run` or `go test`. Undefined for any other command, and one that runs nothing. */
export function takeFlags(argv: readonly string[], names: string[]): FlaggedCommand | undefined {
  const words = [...argv];
  try {
    if (/^--?C(=|$)/.test(words[0] ?? '')) takeFlag(words);
    const verb = words.shift();
    if (verb !== 'run' && verb !== 'test') return undefined;
    const command: FlaggedCommand = {
      head: argv.slice(0, argv.length - words.length),
      verb,
      taken: [],
      rest: [],
    };
    for (let word = words[0]; word !== undefined && !/^(--?args|--)$/.test(word); word = words[0]) {
      if (!word.startsWith('-') && verb === 'run') break;
      const before = [...words];
      const flag = word.startsWith('-') ? takeFlag(words) : void words.shift();
      if (flag && RUNS_NOTHING.has(flag.name)) return undefined;
      if (flag && names.includes(flag.name)) command.taken.push(flag);
      else command.rest.push(...before.slice(0, before.length - words.length));
    }
    return { ...command, rest: [...command.rest, ...words], target: verb === 'run' ? words[0] : undefined };
  } catch {
    // A flag lacks its value, which go will say itself.
    return undefined;
  }
}
