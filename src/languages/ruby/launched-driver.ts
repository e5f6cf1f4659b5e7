import type { DriverStop } from '../driver.js';
import { RubyDriver, type RubySetup } from './driver.js';

/** One process of a launch. It connected with the agent already loaded, and waits for its start. */
export class LaunchedDriver extends RubyDriver {
  /** `entry` is shared, since the first process to reach the program's own code may be a later one. */
  constructor(
    setup: RubySetup,
    private readonly entry: { wanted: boolean },
    private readonly onSyntaxError: (message: string) => void,
  ) {
    super(setup);
  }

  override async open(configure: () => Promise<void>): Promise<void> {
    await configure();
    await this.ask('start', { entry: this.entry.wanted });
  }

  override async detach(terminate: boolean): Promise<void> {
    // A process that is to end stays where it is until the reaper's signal.
    if (!terminate) await this.ask('leave');
  }

  protected override onStopped(stop: DriverStop): void {
    this.entry.wanted = false;
    super.onStopped(stop);
  }

  protected override onExiting(syntaxError: string | undefined): void {
    if (syntaxError !== undefined) this.onSyntaxError(syntaxError);
  }
}
