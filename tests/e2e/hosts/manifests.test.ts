import { readFileSync } from 'node:fs';
import path from 'node:path';
import { Ajv } from 'ajv';
import formats from 'ajv-formats';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { HOSTS } from './support.js';

const SCHEMA = path.join(HOSTS, 'schemas/skillsaw/schemas/mcp_registry/v2025_12_11/server.schema.json');
const read = (file: string) => JSON.parse(readFileSync(path.resolve(ROOT, file), 'utf8'));

test("server.json fits the MCP registry's schema", () => {
  needs(SCHEMA);
  const [schema, server] = [read(SCHEMA), read('server.json')];
  const ajv = new Ajv({ strict: false });
  formats.default(ajv);
  const validate = ajv.compile(schema);
  expect(server.$schema).toBe(schema.$id);
  expect(validate(server), ajv.errorsText(validate.errors)).toBe(true);
  expect(validate({ ...server, name: 'breakwater' })).toBe(false);
});

test("each manifest has the package's name and version", () => {
  const { name, version } = read('package.json');
  expect(read('.claude-plugin/plugin.json')).toMatchObject({ name, version });
  expect(read('gemini-extension.json')).toMatchObject({ name, version });
  expect(read('server.json')).toMatchObject({ version, packages: [{ identifier: name, version }] });
});
