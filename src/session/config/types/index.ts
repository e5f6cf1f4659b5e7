import type { EntryType } from '../entry-type.js';
import { goEntry } from './go.js';
import { javaEntry } from './java.js';
import { nativeEntry } from './native.js';
import { nodeEntry } from './node.js';
import { phpEntry } from './php.js';
import { pythonEntry } from './python.js';
import { rubyEntry } from './ruby.js';

export const ENTRY_TYPES: EntryType[] = [
  pythonEntry,
  nodeEntry,
  goEntry,
  nativeEntry,
  javaEntry,
  rubyEntry,
  phpEntry,
];
