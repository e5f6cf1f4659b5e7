// The standard library's types whose fields say little. A new one is one row.
import type { Value } from '../delve/api.js';
import { childrenOf, field } from './parts.js';

/** The whole line, or nothing if the fields that it needs were not loaded. `show` gives any value's line. */
type Reading = (value: Value, show: (value: Value) => string) => string | undefined;

function at(value: Value, ...path: string[]): Value | undefined {
  return path.reduce(field, value);
}

/** `label(x)`, where `x` is one field. */
function holding(label: string, ...path: string[]): Reading {
  return (value, show) => {
    const held = at(value, ...path);
    return held && `${label}(${show(held)})`;
  };
}

/** `label{name: x, …}`. Each path ends in the name. */
function leading(label: string, ...paths: string[][]): Reading {
  return (value, show) => {
    const parts = paths.flatMap((path) => {
      const part = at(value, ...path);
      return part ? `${part.name}: ${show(part)}` : [];
    });
    return parts.length === paths.length ? `${label}{${parts.join(', ')}, …}` : undefined;
  };
}

function bigInt(value: Value): string | undefined {
  const digits = at(value, 'abs');
  if (!digits || childrenOf(digits).length < digits.len) return undefined;
  const size = childrenOf(digits).reduceRight((sum, word) => (sum << 64n) + BigInt(word.value), 0n);
  return `big.Int(${at(value, 'neg')?.value === 'true' ? -size : size})`;
}

export const KNOWN_TYPES: Partial<Record<string, Reading>> = {
  // Delve spells it out, followed by its monotonic reading.
  'time.Time': ({ value }) => (value ? `time.Time(${value.replace(/, [+-]\d+$/, '')})` : undefined),
  'testing.T': leading('testing.T', ['common', 'name']),
  'testing.B': leading('testing.B', ['common', 'name']),
  'testing.F': leading('testing.F', ['common', 'name']),
  'strings.Builder': holding('strings.Builder', 'buf'),
  'sync/atomic.Int32': holding('atomic.Int32', 'v'),
  'sync/atomic.Int64': holding('atomic.Int64', 'v'),
  'math/big.Int': bigInt,
  'net/url.URL': leading('url.URL', ['Scheme'], ['Host'], ['Path'], ['RawQuery']),
  'net/http.Request': leading('http.Request', ['Method'], ['Host'], ['RequestURI']),
  'net/http.Response': leading('http.Response', ['Status'], ['ContentLength']),
};

/** Errors whose only content is their message, in the first field. */
export const PLAIN_ERRORS = new Set(['*errors.errorString', '*fmt.wrapError', '*fmt.wrapErrors']);
