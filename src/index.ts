// For servers that embed Breakwater's worker. See docs/architecture.md.
export { createContainment } from './containment/containment.js';
export type { Containment, Enclosure, Sweep } from './containment/enclosure.js';
export {
  ProxyManager,
  type ProxyEvents,
  type ProxyOptions,
  type ProxyStart,
} from './parent/proxy-manager.js';
export type * from './protocol/breakpoints.js';
export { BreakwaterError, type ErrorKind } from './protocol/errors.js';
export type * from './protocol/messages.js';
export type * from './protocol/results.js';
export type { Logger } from './support/logger.js';
