import path from 'node:path';
import { TOOLS } from '../../support/environment.js';

/** The agent hooks into the debug gem, so what depends on that runs on an early and a recent one. */
export const RUBIES = [
  { title: 'system Ruby', ruby: 'ruby' },
  { title: 'Ruby 3.4', ruby: path.join(TOOLS, 'ruby/bin/ruby') },
];
