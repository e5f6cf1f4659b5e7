import type { ExceptionMode } from '../../../protocol/breakpoints.js';
import { ignore } from '../../../support/async.js';
import { clip } from '../../../support/text.js';
import { VALUE_LIMITS } from '../../shared/limits.js';
import type { DriverException } from '../../driver.js';
import type { DbgpConnection, Element } from './connection.js';
import { detailsOf, runningTest } from './failure.js';
import { textOf } from './notation.js';
import type { CallsEnded } from './returns.js';
import { fileOf, readStack } from './stack.js';
import { phpString, type Variables } from './variables.js';

export type Thrown = DriverException;

/** Xdebug reports PHP's diagnostics as exceptions with these names. */
const HARMLESS = /^(Warning|Notice|Deprecated|Strict standards|Unknown error)$/;
const FATAL = /^(Fatal|Parse|Recoverable fatal|Catchable fatal) error$/;
/** PHPUnit's warnings and risky tests have other types. */
const FAILED_CHECK = /^PHPUnit\\Framework\\(ExpectationFailedException|AssertionFailedError)$/;

/** Xdebug breaks at every throw. This picks those to stop for, while the frames are still alive. */
export class Exceptions {
  #mode: ExceptionMode = 'none';
  #traces = false;
  #breakpoint: string | undefined;
  /** The last test whose failure stopped. */
  #failedTest: string | undefined;

  constructor(
    private readonly dbgp: DbgpConnection,
    private readonly variables: Variables,
    private readonly isLibrary: (file: string) => boolean,
  ) {}

  setMode(mode: ExceptionMode): Promise<void> {
    this.#mode = mode;
    return this.#update();
  }

  /** A trace must hear of each throw too. */
  setTracing(traces: boolean): Promise<void> {
    this.#traces = traces;
    return this.#update();
  }

  /** Which calls a throw is going to end, while any is traced. */
  async endedBy(notice: Element): Promise<CallsEnded | undefined> {
    const { exception: type = '' } = notice.attributes;
    if (!this.#traces || HARMLESS.test(type) || FATAL.test(type)) return undefined;
    const catcher = await this.variables.call(
      `\\Breakwater\\CatchPredictor::catchingDepth(${phpString(type)})`,
    );
    return {
      depth: Number(catcher) + 1,
      outcome: { threw: clip(`${type}: ${textOf(notice)}`, VALUE_LIMITS.valueChars) },
    };
  }

  async #update(): Promise<void> {
    if (this.#mode !== 'none' || this.#traces) {
      this.#breakpoint ??= (await this.dbgp.send('breakpoint_set', { t: 'exception', x: '*' })).attributes.id;
    } else if (this.#breakpoint !== undefined) {
      await this.dbgp.send('breakpoint_remove', { d: this.#breakpoint });
      this.#breakpoint = undefined;
    }
  }

  async stopFor(notice: Element): Promise<Thrown | undefined> {
    const { exception: type = '', filename, lineno } = notice.attributes;
    const message = textOf(notice);
    if (this.#mode === 'none' || HARMLESS.test(type)) return undefined;
    // An uncaught exception comes back as a fatal error once its frames are gone.
    if (FATAL.test(type)) return message.startsWith('Uncaught ') ? undefined : { type, message };
    const file = fileOf(filename);
    const thrown = {
      type,
      message: type === 'ParseError' ? `${message} in ${file}:${lineno ?? ''}` : message,
    };
    const detailed = async (): Promise<Thrown> => ({
      ...thrown,
      ...(await detailsOf({ type, file, line: Number(lineno) }, this.variables, this.isLibrary).catch(
        ignore,
      )),
    });
    const outcome = await this.variables
      .call(`\\Breakwater\\CatchPredictor::predict(${phpString(type)}, ${phpString(message)})`)
      .catch(ignore);
    if (outcome === 'caught' && (this.#mode !== 'all' || this.isLibrary(file))) return undefined;
    if (outcome === 'failed' && (await this.#isAftermath(type))) return undefined;
    return detailed();
  }

  /** Once the test is off the stack, PHPUnit throws its failure again, or finds a first one such as an unmet mock. */
  async #isAftermath(type: string): Promise<boolean> {
    const before = this.#failedTest;
    this.#failedTest = (await runningTest(this.variables).catch(ignore))?.test;
    if (FAILED_CHECK.test(type) && this.#failedTest !== before) return false;
    return (await readStack(this.dbgp)).every((frame) => this.isLibrary(frame.file));
  }
}
