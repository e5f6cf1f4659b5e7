// Several runs of one command that answer one call.
import type { RecordingOrder } from '../protocol/recording.js';
import type { Outcome } from './phase.js';

export interface RunControl {
  /** Ends the program, whose exit then ends the run as usual. */
  endProgram(): void;
}

export interface Series {
  /** The runs so far that count as repeats. Absent where none were asked for. */
  readonly runs: number | undefined;
  /** A run begins. Returns what it is to record, if anything. */
  begin(control: RunControl): RecordingOrder | undefined;
  /** Whether the current run only does again what an earlier one did, so that its output is not news. */
  readonly rerunning: boolean;
  /** A run and all its processes have ended. Resolves with the outcome of the whole series, or `again`. */
  next(outcome: Outcome, stops: number): Promise<Outcome | 'again'>;
  /** Frees what it holds. No run follows. */
  dispose(): void;
}

/** `launch {repeat}`: runs until the program stops or fails. */
export class Repeats implements Series {
  runs = 0;
  readonly rerunning = false;

  constructor(private readonly limit: number) {}

  begin(): undefined {
    this.runs++;
  }

  next(outcome: Outcome, stops: number): Promise<Outcome | 'again'> {
    const uneventful = outcome.state === 'exited' && outcome.exit.code === 0 && stops === 0;
    return Promise.resolve(uneventful && this.runs < this.limit ? 'again' : outcome);
  }

  dispose(): void {
    // It holds nothing.
  }
}
