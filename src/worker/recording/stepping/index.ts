import type { Driver } from '../../../languages/driver.js';
import type { Language, LaunchPlan } from '../../../languages/language.js';
import type { RecordingRequest } from '../../../protocol/recording.js';
import type { WorkerHost } from '../../host/host.js';
import { Recorder } from './recorder.js';

/** Launches the command under its debugger, whose every stop then goes to a recorder. */
export function recordByStepping(
  language: Language,
  plan: LaunchPlan,
  request: RecordingRequest,
  host: WorkerHost,
): Promise<void> {
  host.recorderFor = (driver: Driver) => new Recorder(driver, request, host);
  // A driver that cannot list the project's functions must be stepped from the very start.
  return language.launch(language.forRecording?.(plan) ?? { ...plan, stopOnEntry: true }, host);
}
