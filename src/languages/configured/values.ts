import type { DebugProtocol as Dap } from '@vscode/debugprotocol';
import type { DapConnection } from '../../dap/connection.js';
import { DapValues } from '../shared/dap-values.js';
import type { Declaration } from './declaration.js';
import { matcher } from './template.js';

/** Keeps the entries that a debugger adds to the program's own variables out of sight. */
export class ConfiguredValues extends DapValues {
  readonly #isHidden: (name: string) => boolean;
  readonly #isReturned: (name: string) => boolean;

  constructor(dap: DapConnection, { hiddenVariables, returnVariable }: Declaration) {
    super(dap);
    this.#isHidden = matcher(hiddenVariables);
    this.#isReturned = matcher(returnVariable === undefined ? [] : [returnVariable]);
  }

  override async inScope(frameId: number, wanted: 'locals' | 'globals'): Promise<Dap.Variable[]> {
    return (await super.inScope(frameId, wanted)).filter(({ name }) => !this.#isReturned(name));
  }

  async returned(frameId: number): Promise<string | undefined> {
    const entries = (await super.inScope(frameId, 'locals')).filter(({ name }) => this.#isReturned(name));
    return (await this.summarise(entries)).at(-1)?.value;
  }

  protected override async fetch(variablesReference: number, page?: object): Promise<Dap.Variable[]> {
    return (await super.fetch(variablesReference, page)).filter(({ name }) => !this.#isHidden(name));
  }
}
