// The generated part of docs/tools.md. `npm run docs` rewrites it, and a test fails when it has drifted.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { listTools } from '../src/mcp/catalogue.js';
import type { JsonSchema } from '../src/mcp/json-schema.js';

export const TOOLS_DOC = path.resolve(import.meta.dirname, '../docs/tools.md');
const GENERATED = /(?<=<!-- generated: npm run docs -->\n)[^]*(?=<!-- end generated -->)/;

function typeOf({ type, enum: choices, items, properties }: JsonSchema): string {
  if (choices) return choices.map((choice) => `\`${choice}\``).join(', ');
  if (items) return `list of ${typeOf(items)}`;
  if (properties?.condition) return 'breakpoint';
  return properties ? `{${Object.keys(properties).join(', ')}}` : (type ?? 'any');
}

function table({ properties = {}, required = [] }: JsonSchema): string {
  const rows = Object.entries(properties).map(
    ([name, each]) =>
      `| \`${name}\`${required.includes(name) ? ' (required)' : ''} | ${typeOf(each)} | ${each.description ?? ''} |`,
  );
  return ['| Argument | Type | Meaning |', '| --- | --- | --- |', ...rows].join('\n');
}

export function withToolReference(page: string): string {
  const tools = listTools(true);
  const sections = tools.map(({ name, description, inputSchema, outputSchema }) => {
    const fields = Object.keys(outputSchema?.properties ?? {}).map((field) => `\`${field}\``);
    return `### ${name}\n\n${description}\n\n${table(inputSchema)}\n\nResult fields: ${fields.join(', ')}.`;
  });
  const launch = tools.find(({ name }) => name === 'launch');
  const breakpoint = `### A breakpoint\n\n${table(launch?.inputSchema.properties?.breakpoints?.items ?? {})}`;
  return page.replace(GENERATED, () => `\n${[...sections, breakpoint].join('\n\n')}\n\n`);
}

if (process.argv[1] === import.meta.filename)
  writeFileSync(TOOLS_DOC, withToolReference(readFileSync(TOOLS_DOC, 'utf8')));
