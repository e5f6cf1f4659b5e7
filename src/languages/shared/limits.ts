/** How much of a value is read, in every language. Agents get these in the handshake. */
export const VALUE_LIMITS = {
  /** One value as one line. */
  valueChars: 200,
  /** A page of a string, and of a value's children, unless the caller gives `count`. */
  textPage: 2000,
  childPage: 50,
  /** Children of each child. */
  nestedChildren: 20,
  /** Children for one expression, at all depths together. */
  nodes: 1000,
};

export type ValueLimits = typeof VALUE_LIMITS;
