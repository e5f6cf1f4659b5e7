// Takes out of the MCP SDK what a server never uses, and would pay for at every start.
import { parse } from 'acorn';
import type { Plugin } from 'rolldown';
import { lazySchemas, SDK_PROTOCOL } from './lazy-schemas.js';

/** The SDK loads Ajv for features that we do not use. Its other validator costs a start nothing. */
const lightValidator: Plugin = {
  name: 'light-validator',
  load: {
    filter: { id: /@modelcontextprotocol.server.dist.shimsNode\.mjs$/ },
    handler: () => `export const { process } = globalThis;
      export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';`,
  },
};

/** The SDK builds some 170 schemas as it loads. Once they are marked as pure, the unused ones are dropped. */
const pureSchemas: Plugin = {
  name: 'pure-schemas',
  transform: {
    filter: { id: /@modelcontextprotocol.core.dist.schemas-[\w-]+\.mjs$/ },
    handler: (code) =>
      parse(code, { ecmaVersion: 'latest', sourceType: 'module' })
        .body.flatMap((statement) => (statement.type === 'VariableDeclaration' ? statement.declarations : []))
        .flatMap(({ id, init }) => (id.type === 'Identifier' && id.name.endsWith('Schema') && init) || [])
        .reduceRight(
          (text, { start, end }) =>
            `${text.slice(0, start)}/* @__PURE__ */ (() => (${text.slice(start, end)}))()${text.slice(end)}`,
          code,
        ),
  },
};

/** Zod compiles a parser for each object schema at its first use, which a server's few calls never repay. */
const uncompiledParsers: Plugin = {
  name: 'uncompiled-parsers',
  transform: {
    filter: { id: /zod.v4.core.core\.js$/ },
    handler: (code) => `${code}\nconfig({ jitless: true });`,
  },
};

/** What each of the SDK's tests for a kind of message needs in any case. */
const NECESSARY = {
  isJSONRPCRequest: 'value?.id !== undefined',
  isJSONRPCNotification: 'value?.id === undefined',
  isJSONRPCResultResponse: 'value?.result !== undefined',
  isJSONRPCErrorResponse: 'value?.error !== undefined',
};

/** The SDK tells a message's kind by parsing it as each in turn, and a parse that fails is slow. */
const quickGuards: Plugin = {
  name: 'quick-guards',
  transform: {
    filter: { id: SDK_PROTOCOL },
    handler: (code) =>
      Object.entries(NECESSARY).reduce((text, [name, test]) => {
        const head = `const ${name} = (value) => `;
        if (!text.includes(head))
          throw new Error(`The MCP SDK no longer has ${name}(). Adapt or drop quickGuards.`);
        return text.replace(head, `${head}${test} && `);
      }, code),
  },
};

export const lighterSdk = [lightValidator, pureSchemas, lazySchemas, quickGuards, uncompiledParsers];
