// Applies the resolver to a position in a script, and to the frames of a pause.
import path from 'node:path';
import type { FrameNames, StoredName } from '../agent/contract.js';
import type { Script } from '../script.js';
import type { Position } from '../source-map.js';
import type { Borrowed, Resolved } from './resolve.js';
import type { Uncaptured } from './script-names.js';

export interface ScriptPosition extends Position {
  script: Script;
}

/** A frame of a pause, with the way to evaluate a member of the agent in it. */
export interface LendingFrame {
  at: ScriptPosition | undefined;
  lend(variable: string): Promise<unknown>;
}

export type Resolver = (expression: string) => Resolved;

/** Without a position, only globals are in reach. `stack` lets an error name the frame that has a variable. */
export async function resolverAt(
  agent: string,
  at: ScriptPosition | undefined,
  { copied = false, stack = [] }: { copied?: boolean; stack?: (ScriptPosition | undefined)[] } = {},
): Promise<Resolver> {
  const [{ resolve }, names, text] = await Promise.all([
    import('./resolve.js'),
    at?.script.names(),
    at?.script.text(),
  ]);
  const whereIs = ({ owner, topLevel }: Uncaptured): string => {
    if (!at || !text) return 'has dropped it';
    const index = stack.findIndex(
      (each) => each?.script === at.script && names?.isDirectlyIn(owner, text.offset(each)),
    );
    if (index >= 0) return `keeps it only in its own function. Frame ${index} is a call of that`;
    const { file, line } = at.script.place(text.position(owner.start));
    return topLevel
      ? `dropped it when the top level of ${path.basename(at.script.place(at).file)} ended. Stop there to read it`
      : `keeps it only in the frame of the function at ${path.basename(file)}:${line}. Stop there to read it`;
  };
  return (expression) =>
    resolve(expression, {
      agent,
      whereIs,
      seesPrivate: (name) => Boolean(!copied && at && text && names?.declaresPrivate(name, text.offset(at))),
      meaningOf: (name) => at && text && names?.meaningOf(name, text.offset(at)),
    });
}

/** Hands the agent the values that a resolved expression borrows, from those of their frames that are on the stack. */
export async function lendVariables(
  borrows: Borrowed[],
  script: Script,
  frames: LendingFrame[],
): Promise<void> {
  if (borrows.length === 0) return;
  const [names, text] = await Promise.all([script.names(), script.text()]);
  for (const { variable, owner } of borrows) {
    const frame = frames.find(
      ({ at }) => at?.script === script && names?.isDirectlyIn(owner, text.offset(at)),
    );
    if (frame?.at && !names?.meaningOf(variable, text.offset(frame.at))?.unset) await frame.lend(variable);
  }
}

/** What the list of a frame's locals needs to know about their names. */
export async function frameNames(at: ScriptPosition | undefined): Promise<FrameNames> {
  const found: FrameNames = { topLevel: false, unset: [], renamed: [] };
  const names = at?.script.user ? await at.script.names() : undefined;
  if (!at || !names) return found;
  const offset = (await at.script.text()).offset(at);
  found.topLevel = names.isAtTopLevel(offset);
  for (const name of new Set(names.ownNames(offset))) {
    const { variable = name, property, unset } = names.meaningOf(name, offset) ?? {};
    if (property !== undefined) continue;
    if (unset) found.unset.push(variable);
    if (variable !== name) found.renamed.push([variable, name]);
  }
  return found;
}

/** Where the code at a position keeps each of these names of the source. */
export async function storageOf(at: ScriptPosition | undefined, wanted: string[]): Promise<StoredName[]> {
  const [names, text] = await Promise.all([at?.script.names(), at?.script.text()]);
  return wanted.map((name) => {
    const meaning = at && text && names?.meaningOf(name, text.offset(at));
    return { name, variable: meaning?.variable ?? name, property: meaning?.property };
  });
}
