import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { DapConnection } from '../../dap/connection.js';
import type { Evaluation, Variable } from '../../protocol/results.js';
import { clip } from '../../support/text.js';
import type { EvaluateOptions } from '../driver.js';
import { VALUE_LIMITS } from './limits.js';

/** Reads values through DAP's `scopes` and `variables`. A language overrides what its debugger shows badly. */
export class DapValues {
  constructor(protected readonly dap: DapConnection) {}

  async inScope(frameId: number, wanted: 'locals' | 'globals'): Promise<Dap.Variable[]> {
    const { scopes } = await this.dap.request<Dap.ScopesResponse['body']>('scopes', { frameId });
    const chosen = scopes.filter((scope) => this.scopeKind(scope) === wanted);
    return (await Promise.all(chosen.map((scope) => this.fetch(scope.variablesReference)))).flat();
  }

  summarise(variables: Dap.Variable[]): Promise<Variable[]> {
    return Promise.all(
      variables.map(async (variable) => ({
        name: variable.name,
        value: clip(await this.preview(variable), VALUE_LIMITS.valueChars),
        type: variable.type,
      })),
    );
  }

  /** A value with `depth` levels of children, or a page of its text. */
  async open(root: Dap.Variable, options: EvaluateOptions): Promise<Omit<Evaluation, 'expression'>> {
    const { start, count, depth } = options;
    const text = await this.preview(root);
    if (root.variablesReference === 0 || depth === 0) {
      // A string's characters are counted without its quotes.
      const [, quote = '', body = text] = /^(["'])([^]*)\1$/.exec(text) ?? [];
      const page = body.slice(start, start + (count ?? VALUE_LIMITS.textPage));
      return {
        value: quote + page + quote,
        type: root.type,
        ...(page.length < body.length && { total: body.length }),
      };
    }
    const opened = await this.#children(
      root,
      { depth, start, count: count ?? VALUE_LIMITS.childPage },
      { left: VALUE_LIMITS.nodes },
    );
    return { value: clip(text, VALUE_LIMITS.valueChars), type: root.type, ...opened };
  }

  protected scopeKind(scope: Dap.Scope): 'locals' | 'globals' | undefined {
    if (/global|static|package|module/i.test(scope.name)) return 'globals';
    return scope.presentationHint === 'registers' || /register/i.test(scope.name) || scope.expensive
      ? undefined
      : 'locals';
  }

  /** The value as one line. */
  protected preview(variable: Dap.Variable): Promise<string> {
    return Promise.resolve(
      variable.value || (variable.variablesReference > 0 ? `${variable.type ?? ''} {…}` : ''),
    );
  }

  protected async fetch(variablesReference: number, page?: object): Promise<Dap.Variable[]> {
    if (variablesReference === 0) return [];
    const args = { variablesReference, ...page };
    return (await this.dap.request<Dap.VariablesResponse['body']>('variables', args)).variables;
  }

  /** One page of a value's children, and how many it has. */
  protected async page(
    parent: Dap.Variable,
    start: number,
    count: number,
  ): Promise<{ variables: Dap.Variable[]; total: number }> {
    const total = parent.indexedVariables ?? 0;
    if (total === 0) {
      const all = await this.fetch(parent.variablesReference);
      return { variables: all.slice(start, start + count), total: all.length };
    }
    if (start >= total) return { variables: [], total };
    const wanted = { filter: 'indexed', start, count: Math.min(count, total - start) };
    const got = await this.fetch(parent.variablesReference, wanted);
    // A debugger that ignores paging sends them all.
    return { variables: got.length > wanted.count ? got.slice(start, start + count) : got, total };
  }

  async #children(
    parent: Dap.Variable,
    { depth, start, count }: { depth: number; start: number; count: number },
    budget: { left: number },
  ): Promise<Pick<Variable, 'children' | 'total'>> {
    if (depth === 0 || parent.variablesReference === 0 || budget.left <= 0) return {};
    const { variables, total } = await this.page(parent, start, count);
    budget.left -= variables.length;
    const children = await this.summarise(variables);
    const nested = { depth: depth - 1, start: 0, count: VALUE_LIMITS.nestedChildren };
    for (const [index, variable] of variables.entries()) {
      Object.assign(children[index] ?? {}, await this.#children(variable, nested, budget));
    }
    return { children, ...(total > children.length && { total }) };
  }
}
