// Text for the caller, with its next steps kept as data, so that each way of calling shows them in its own syntax.

export interface ToolCall {
  tool: string;
  arguments?: Record<string, unknown>;
}

/** Plain text, or text with tool calls in it. It is JSON, so agents and workers send it as it is. */
export type Message = string | (string | ToolCall)[];

export function toolCall(tool: string, args?: Record<string, unknown>): ToolCall {
  return { tool, arguments: args };
}

/** A template whose values may be tool calls and other messages: say`Use ${toolCall('close')}.` */
export function say(texts: TemplateStringsArray, ...values: (Message | ToolCall | number)[]): Message {
  return texts.flatMap((text, index) => {
    const value = values[index] ?? [];
    return [text, typeof value === 'number' ? String(value) : value].flat();
  });
}

/** The one place where a tool call becomes text. */
export function renderMessage(message: Message | ToolCall): string {
  return [message]
    .flat()
    .map((part) => (typeof part === 'string' ? part : renderCall(part)))
    .join('');
}

function renderCall({ tool, arguments: args = {} }: ToolCall): string {
  return Object.keys(args).length === 0 ? tool : `${tool} ${renderValue(args)}`;
}

function renderValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(renderValue).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([name, field]) => `${name}: ${renderValue(field)}`).join(', ')}}`;
}
