// What users write programs and prompts against. It may grow; nothing may leave it.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { readSettings } from '../../../src/cli/settings.js';
import { listTools } from '../../../src/mcp/catalogue.js';
import type { JsonSchema } from '../../../src/mcp/json-schema.js';
import { OUTPUT_TEMPLATE } from '../../../src/mcp/resources.js';
import { BIN, ROOT } from '../../support/environment.js';

const SNAPSHOT = path.join(import.meta.dirname, 'surface.txt');

function schemaFacts(name: string, schema: JsonSchema = {}): string[] {
  const { type, properties = {}, required = [], items } = schema;
  return [
    `${name}: ${type}`,
    ...(schema.enum ?? []).map((choice) => `${name} = ${choice}`),
    ...(items ? schemaFacts(`${name}[]`, items) : []),
    // An argument that turns required loses its `?`, which reads as a removal.
    ...Object.entries(properties).flatMap(([key, each]) =>
      schemaFacts(`${name}.${key}${required.includes(key) ? '' : '?'}`, each),
    ),
  ];
}

function commandFacts() {
  const help = (...args: string[]) =>
    execFileSync(process.execPath, [BIN, ...args, '--help'], { encoding: 'utf8' });
  const commands = /^Commands:\n([^]*?)\n\n/m.exec(help())![1]!.match(/(?<=^ {2})(?!help)[a-z]+/gm)!;
  return commands.flatMap((name) =>
    (help(name).match(/(?<=^ {2}|, )--?[a-z][a-z-]*/gm) ?? []).map((flag) => `command ${name} ${flag}`),
  );
}

function variableFacts() {
  const read = new Set<string>(['BREAKWATER_TOKEN']);
  readSettings(new Proxy({}, { get: (_, name: string) => void read.add(name) }), () => undefined);
  return [...read].filter((name) => /^(BREAKWATER|MCP)_/.test(name)).map((name) => `variable ${name}`);
}

/** Each export, and the public members of its type: that covers the fields of every result. */
function exportFacts() {
  const entry = path.join(ROOT, 'src/index.ts');
  const program = ts.createProgram([entry], {
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
  });
  const checker = program.getTypeChecker();
  return checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)!)!)
    .flatMap((symbol) => {
      const own = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
      const isPrivate = (member: ts.Symbol) =>
        member.name.startsWith('#') ||
        member.declarations?.some((each) => ts.getCombinedModifierFlags(each) & ts.ModifierFlags.Private);
      const members = [...(own.members?.values() ?? [])].filter(
        (member) => /^[a-z]/i.test(member.name) && !isPrivate(member),
      );
      return [`export ${symbol.name}`, ...members.map(({ name }) => `export ${symbol.name}.${name}`)];
    });
}

test('nothing has left the public surface, and all that has joined it is in the snapshot', () => {
  const tools = listTools(true).flatMap(({ name, inputSchema, outputSchema }) => [
    ...schemaFacts(`tool ${name}`, inputSchema),
    ...schemaFacts(`result ${name}`, outputSchema),
  ]);
  const now = new Set([
    ...tools,
    ...commandFacts(),
    ...variableFacts(),
    ...exportFacts(),
    `resource ${OUTPUT_TEMPLATE.uriTemplate}`,
  ]);
  const promised = readFileSync(SNAPSHOT, 'utf8').split('\n').filter(Boolean);
  expect(
    promised.filter((fact) => !now.has(fact)),
    'removed, which breaks users',
  ).toEqual([]);

  if (process.env.UPDATE_SURFACE) writeFileSync(SNAPSHOT, `${[...now].sort().join('\n')}\n`);
  else
    expect(
      [...now].filter((fact) => !promised.includes(fact)),
      'new: rerun with UPDATE_SURFACE=1',
    ).toEqual([]);
});
