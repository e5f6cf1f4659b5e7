import * as z from 'zod';

/** The plain subset that every host takes: no unions, references or type arrays. */
export interface JsonSchema {
  type?: 'string' | 'integer' | 'number' | 'boolean' | 'array' | 'object';
  description?: string;
  enum?: string[];
  items?: JsonSchema;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema | boolean;
}

const KEPT = new Set(['type', 'description', 'enum', 'items', 'properties', 'required']);

/** Bounds are left out, since every host pays for them in tokens. Validation still holds them. */
export function toJsonSchema(schema: z.ZodType): JsonSchema {
  const prune = (node: JsonSchema): JsonSchema => {
    const kept: JsonSchema = Object.fromEntries(Object.entries(node).filter(([key]) => KEPT.has(key)));
    if (node.items) kept.items = prune(node.items);
    if (node.properties) {
      kept.properties = Object.fromEntries(
        Object.entries(node.properties).map(([name, each]) => [name, prune(each)]),
      );
    }
    return kept;
  };
  return prune(z.toJSONSchema(schema, { io: 'input', reused: 'inline' }) as JsonSchema);
}

export const STRING: JsonSchema = { type: 'string' };
export const INTEGER: JsonSchema = { type: 'integer' };
export const BOOLEAN: JsonSchema = { type: 'boolean' };

export function listOf(items: JsonSchema): JsonSchema {
  return { type: 'array', items };
}

export function objectOf(properties: Record<string, JsonSchema> = {}): JsonSchema {
  return { type: 'object', properties };
}
