import type { Owner, Registry } from '../session/registry.js';
import type { Logger } from '../support/logger.js';
import type { Transcripts } from './transcripts.js';

/** What serves one client, on any transport. */
export interface McpOptions {
  registry: Registry;
  owner: Owner;
  log: Logger;
  structured: boolean;
  masking: boolean;
  privacy: boolean;
  /** Caps every `timeout_ms`, for hosts that cut a call short. */
  maxWaitMs?: number;
  transcripts?: Transcripts;
  /** A launch may come soon, and nothing waits on the server now. */
  expectLaunch?: () => void;
}
