import { existsSync } from 'node:fs';
import path from 'node:path';
import { createContainment } from '../containment/containment.js';
import type { McpOptions } from '../mcp/options.js';
import { Transcripts } from '../mcp/transcripts.js';
import { ProxyManager } from '../parent/proxy-manager.js';
import { WorkerPool } from '../parent/worker-pool.js';
import { badInput, messageOf } from '../protocol/errors.js';
import { setCallSyntax, type CallSyntax } from '../protocol/message.js';
import { Registry } from '../session/registry.js';
import { ignore } from '../support/async.js';
import { within } from '../support/deadline.js';
import type { Logger, LogLevel } from '../support/logger.js';
import { createLogger } from './logging.js';
import { readSettings, type Settings } from './settings.js';

/** What the exit may take beyond the workers' grace period. */
const EXIT_MARGIN_MS = 4000;

export interface CommonFlags {
  logFile?: string;
  logLevel?: LogLevel;
  structured?: boolean;
  /** False with `--no-mask`. */
  mask?: boolean;
  adapters?: string;
  transcripts?: string;
  callSyntax?: CallSyntax;
}

/** The parts that every command needs, wired together. */
export interface App {
  settings: Settings;
  log: Logger;
  registry: Registry;
  /** Spread into `createMcpServer`'s options, with an owner. */
  mcp: Omit<McpOptions, 'owner'>;
  /** Adds to what `exit` does, beside closing every debug session. */
  onExit(step: () => Promise<unknown>): void;
  /** Latched and bounded. Signals lead here too. What it leaves undone, the guardian does. */
  exit(code: number, why: string): Promise<never>;
}

export function createApp(
  flags: CommonFlags,
  codeOnSignal: (signal: NodeJS.Signals) => number = () => 0,
): App {
  const masking = flags.mask !== false;
  const { callSyntax = 'mcp' } = flags;
  setCallSyntax(callSyntax);
  const log = createLogger({ ...flags, masking });
  const settings = readSettings(process.env, log.warn);
  if (flags.adapters !== undefined) {
    settings.adaptersFile = path.resolve(flags.adapters);
    if (!existsSync(settings.adaptersFile))
      throw badInput(`--adapters: there is no file ${settings.adaptersFile}. Correct the path.`);
  }
  const containment = createContainment({ stateDir: settings.stateDir, log });
  const { cacheDir, privacy, startTimeoutMs, adaptersFile, killGraceMs, heartbeatMs } = settings;
  const workers = new WorkerPool(
    (id) => new ProxyManager({ id, containment, log, killGraceMs, heartbeatMs }),
  );
  const registry = new Registry(
    {
      log,
      settings: { cacheDir, privacy, startTimeoutMs, adaptersFile, killGraceMs, masking, callSyntax },
      createProxy: () => workers.take(),
      enclose: () => containment.enclose(),
    },
    settings.maxSessions,
  );

  const steps: (() => Promise<unknown>)[] = [() => registry.shutdown(), () => workers.close()];
  let exiting: Promise<never> | undefined;
  const leave = async (code: number, why: string): Promise<never> => {
    log.info(`exiting: ${why}`);
    const work = Promise.allSettled(steps.map(async (step) => step())).then(() => containment.close());
    await within(work, killGraceMs + EXIT_MARGIN_MS).catch(ignore);
    process.exit(code);
  };
  const exit = (code: number, why: string): Promise<never> => (exiting ??= leave(code, why));

  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const)
    process.on(signal, () => void exit(codeOnSignal(signal), signal));
  process.stderr.on('error', ignore);
  process.on('unhandledRejection', (error) => log.error(`unhandled rejection: ${messageOf(error)}`));
  process.on('uncaughtException', (error) => {
    if (!exiting) log.error(`uncaught error: ${error.stack ?? error.message}`);
    void exit(1, 'an uncaught error');
  });
  const mcp = {
    registry,
    log,
    masking,
    privacy,
    maxWaitMs: settings.maxWaitMs,
    structured: flags.structured === true,
    transcripts: flags.transcripts === undefined ? undefined : new Transcripts(flags.transcripts, log),
    expectLaunch: () => (settings.spareWorker ? workers.warm() : undefined),
  };
  return { settings, log, registry, mcp, exit, onExit: (step) => void steps.push(step) };
}
