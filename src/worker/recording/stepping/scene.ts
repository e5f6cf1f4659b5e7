// What all the parts that record one process share.
import type { Driver, DriverFrame } from '../../../languages/driver.js';
import type { RecordingRequest } from '../../../protocol/recording.js';
import { ignore } from '../../../support/async.js';
import { OpenCall, type CallStart, type Values } from './call.js';
import { EventFile } from './event-file.js';
import { Functions, type ProjectFunction } from './functions.js';

export class Scene {
  readonly events: EventFile;
  readonly functions: Functions;
  readonly #noted = new Set<string>();
  #calls = 0;

  constructor(
    readonly driver: Driver,
    private readonly request: RecordingRequest,
  ) {
    this.events = new EventFile(request.folder, driver.pid ?? 0);
    this.functions = new Functions(driver.code, request.roots, this.events);
  }

  clip(value: string): string {
    const { valueChars } = this.request.limits;
    return value.length > valueChars
      ? `${value.slice(0, valueChars).replace(/[\uD800-\uDBFF]$/, '')}…`
      : value;
  }

  note(text: string | undefined): void {
    if (text === undefined || this.#noted.has(text)) return;
    this.#noted.add(text);
    this.events.add(['note', text]);
  }

  async valuesOf(frame: DriverFrame): Promise<Values> {
    const variables = (await this.driver.variables(frame, 'locals').catch(ignore)) ?? [];
    return new Map(variables.map(({ name, value }) => [name, value]));
  }

  async openCall(
    fn: ProjectFunction,
    frame: DriverFrame,
    place: Pick<CallStart, 'depth' | 'parent' | 'isTest'>,
  ): Promise<OpenCall> {
    const [statements, values] = await Promise.all([this.functions.statementsOf(fn), this.valuesOf(frame)]);
    const start = {
      ...place,
      id: ++this.#calls,
      fn,
      name: frame.function,
      statements,
      values,
      isCompiled: this.functions.code !== undefined,
    };
    return new OpenCall(start, this.events, (value) => this.clip(value));
  }
}
