// The parts of a value as Delve has loaded it.
import { Kind, type Value } from '../delve/api.js';

export function childrenOf(value: Value): Value[] {
  return value.children ?? [];
}

export function field(value: Value | undefined, name: string): Value | undefined {
  return value?.children?.find((child) => child.name === name);
}

/** The value that an interface holds, or a pointer points to. */
export function inner(value: Value): Value | undefined {
  const [child] = childrenOf(value);
  const isNil = child?.addr === 0 && (value.kind === Kind.pointer || child.kind === Kind.invalid);
  return isNil ? undefined : child;
}

/** A map's entries, as far as they were loaded. */
export function entriesOf(map: Value): [Value, Value][] {
  const children = childrenOf(map);
  return children.flatMap((value, index) => {
    const key = children[index - 1];
    return key && index % 2 === 1 ? [[key, value] as [Value, Value]] : [];
  });
}

export function bytesOf({ value, StringValueBytes }: Value): Buffer {
  return StringValueBytes ? Buffer.from(StringValueBytes, 'base64') : Buffer.from(value);
}
