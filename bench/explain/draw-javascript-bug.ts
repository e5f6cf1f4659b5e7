// Draws one fault in an npm package, and prints its line for a list. It never runs `explain`.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync, cpSync, symlinkSync } from 'node:fs';
import { createHash } from 'node:crypto';
import type { Profiler } from 'node:inspector';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse, type AnyNode, type Function as FunctionNode } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { program } from 'commander';
import type { Bug } from './bugs.js';
import { nodeModules, release } from './releases.js';

const OTHER_OPERATOR: Record<string, string> = {
  ...{ '===': '!==', '!==': '===', '==': '!=', '!=': '==', '&&': '||', '||': '&&' },
  ...{ '<': '<=', '<=': '<', '>': '>=', '>=': '>', '+': '-', '-': '+' },
};
const USES_NETWORK = /listen\(|fetch\(|connect\(|request\(|WebSocket|spawn|fork\(|getServerUrl|\.\/helper/;
const DRAWS_FOR_EACH_TEST = 15;

const options = program
  .argument('<package>')
  .argument('<version>')
  .requiredOption('--tests <pattern>', 'a regular expression for the paths of test files')
  .requiredOption('--sources <pattern>', 'and one for the files that may get the fault')
  .option('--runner <command>', 'what stands before the test file', 'node')
  .option('--needs <packages...>')
  .option('--seed <text>', '', '1')
  .parse()
  .opts<{ tests: string; sources: string; runner: string; needs?: string[]; seed: string }>();

interface Fault {
  file: string;
  start: number;
  end: number;
  text: string;
  fn: FunctionNode;
  name: string;
}

function shuffled<T>(items: T[], keyOf: (item: T) => string): T[] {
  const hash = (item: T): string =>
    createHash('sha256')
      .update(options.seed + keyOf(item))
      .digest('hex');
  const keyed = items.map((item) => ({ item, key: hash(item) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}

function editOf(node: AnyNode, code: string): Pick<Fault, 'start' | 'end' | 'text'> | undefined {
  if (node.type === 'Literal') {
    const { start, end, value } = node;
    if (typeof value === 'boolean') return { start, end, text: String(!value) };
    return typeof value === 'number' ? { start, end, text: String(value + 1) } : undefined;
  }
  if (node.type !== 'BinaryExpression' && node.type !== 'LogicalExpression') return undefined;
  const text = OTHER_OPERATOR[node.operator];
  const start = code.indexOf(node.operator, node.left.end);
  return text === undefined ? undefined : { start, end: start + node.operator.length, text };
}

/** Its own name, or else the last word of what it is assigned to. A constructor has its class's. */
function nameOf(fn: FunctionNode, ancestors: AnyNode[], code: string): string {
  const parent = ancestors[ancestors.indexOf(fn as AnyNode) - 1]!;
  const named = /^(MethodDefinition|Property|AssignmentExpression|VariableDeclarator)$/.test(parent.type);
  const word = fn.id?.name ?? (named ? /(\w+)\W*$/.exec(code.slice(parent.start, fn.start))?.[1] : undefined);
  if (word !== 'constructor') return word ?? '<anonymous>';
  return ancestors.findLast((node) => node.type === 'ClassDeclaration')?.id?.name ?? word;
}

/** Those inside functions. */
function faultsIn(file: string, code: string): Fault[] {
  const faults: Fault[] = [];
  const sourceType = /^(import|export) /m.test(code) ? 'module' : 'commonjs';
  fullAncestor(parse(code, { ecmaVersion: 'latest', sourceType, locations: true }), (node, _, ancestors) => {
    const edit = editOf(node, code);
    const fn = ancestors.findLast(({ type }) => type.includes('Function')) as FunctionNode | undefined;
    if (edit && fn) faults.push({ file, ...edit, fn, name: nameOf(fn, ancestors, code) });
  });
  return faults;
}

const [name = '', version = ''] = program.args;
const known = { language: 'javascript', package: name, new: version, needs: options.needs } as Bug;
const scratch = mkdtempSync(path.join(os.tmpdir(), 'draw-'));
const cwd = path.join(scratch, 'project');
const read = (file: string): string => readFileSync(path.join(cwd, file), 'utf8');

function run(command: string, env: object = {}): { status: number | null; output: string } {
  const settings = { cwd, env: { ...process.env, ...env }, encoding: 'utf8', timeout: 90_000 } as const;
  const { status, error, stdout, stderr } = spawnSync('sh', ['-c', `exec ${command}`], settings);
  return { status: error ? null : status, output: stdout + stderr };
}

/** The faults that the command runs, if it passes. */
function reachedBy(command: string, faults: Fault[]): Fault[] {
  const folder = mkdtempSync(path.join(scratch, 'coverage-'));
  if (run(command, { NODE_V8_COVERAGE: folder }).status !== 0) return [];
  const scripts = readdirSync(folder).flatMap(
    (file) => JSON.parse(readFileSync(path.join(folder, file), 'utf8')).result as Profiler.ScriptCoverage[],
  );
  const ranges = new Map(scripts.map(({ url, functions }) => [url, functions.flatMap((fn) => fn.ranges)]));
  const rangesOf = ({ file }: Fault) => ranges.get(pathToFileURL(path.join(cwd, file)).href);
  return faults.filter(
    (fault) =>
      rangesOf(fault)?.findLast((range) => range.startOffset <= fault.start && fault.start < range.endOffset)
        ?.count,
  );
}

/** Whether a test fails with it, in time, and with its function on no stack that is printed. */
function failsLater(command: string, { file, start, end, text, fn }: Fault): boolean {
  const code = read(file);
  writeFileSync(path.join(cwd, file), code.slice(0, start) + text + code.slice(end));
  const { status, output } = run(command);
  writeFileSync(path.join(cwd, file), code);
  const lines = output
    .split(`${file}:`)
    .slice(1)
    .map((rest) => parseInt(rest));
  const onStack = lines.some((line) => fn.loc!.start.line <= line && line <= fn.loc!.end.line);
  const asserted = /AssertionError|ERR_ASSERTION|operator: |Error: expected /.test(output);
  return status === 1 && asserted && !onStack;
}

function draw(): object | undefined {
  cpSync(release(known, version), cwd, { recursive: true });
  const files = readdirSync(cwd, { recursive: true, encoding: 'utf8' });
  const matching = (pattern: string): string[] => files.filter((file) => new RegExp(pattern).test(file));
  symlinkSync(nodeModules(known), path.join(cwd, 'node_modules'));
  const faults = matching(options.sources).flatMap((file) => faultsIn(file, read(file)));
  for (const test of shuffled(matching(options.tests), String)) {
    if (USES_NETWORK.test(read(test))) continue;
    const command = `${options.runner} ${test}`;
    const drawn = shuffled(reachedBy(command, faults), ({ file, start }) => `${test} ${file} ${start}`);
    console.error(`${test}: ${drawn.length} places`);
    const fault = drawn.slice(0, DRAWS_FOR_EACH_TEST).find((each) => failsLater(command, each));
    if (!fault) continue;
    const { file, start, end, text, fn } = fault;
    const before = read(file).slice(0, start).split('\n');
    const column = before.at(-1)!.length;
    const edit = [before.length, column, column + end - start, text];
    const lines = [fn.loc!.start.line, fn.loc!.end.line];
    return { ...known, file, edit, function: fault.name, lines, command, test };
  }
  return undefined;
}

try {
  const bug = draw();
  if (bug) console.log(JSON.stringify(bug));
  else throw new Error('No fault that was drawn made a test fail.');
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
