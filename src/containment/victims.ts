// Chooses what the reaper ends. Pure: it reads a listing, and touches nothing.
import { isWithinReach, keyOf, type Claim, type Known } from './claim.js';
import type { Listed } from './platforms/process-table.js';

function indexBy(listing: readonly Listed[], key: 'parent' | 'session'): Map<number, Listed[]> {
  const index = new Map<number, Listed[]>();
  for (const entry of listing) {
    const value = entry[key];
    if (value === undefined) continue;
    const group = index.get(value);
    if (group) group.push(entry);
    else index.set(value, [entry]);
  }
  return index;
}

/** The seeds, and all that `next` leads to from them. */
function closure(seeds: Iterable<Listed>, next: (entry: Listed) => Listed[]): Set<Listed> {
  const reached = new Set(seeds);
  for (const entry of reached) for (const other of next(entry)) reached.add(other);
  return reached;
}

/** The listed processes that are proven ours and are not to be kept. Those without a role are strays. */
export function chooseVictims(claim: Claim, listing: readonly Listed[]): Known[] {
  const candidates = listing.filter((entry) => isWithinReach(claim, entry));
  const known = new Map(claim.known.map((entry) => [keyOf(entry), entry]));
  const roleOf = (entry: Listed): Known['role'] => known.get(keyOf(entry))?.role;
  const byParent = indexBy(candidates, 'parent');
  const bySession = indexBy(candidates, 'session');

  // A "child" that is older than its parent names an earlier holder of that pid.
  const childrenOf = (entry: Listed): Listed[] =>
    (byParent.get(entry.pid) ?? []).filter((child) => Number(child.start) >= Number(entry.start));

  // An OS session counts only if one of ours created it, and only through a member that is proven already.
  const created = new Set(
    claim.known
      .filter((entry) => entry.session === entry.pid && isWithinReach(claim, entry))
      .map(({ pid }) => pid),
  );
  const fellowsOf = ({ pid, session }: Listed): Listed[] =>
    session !== undefined && (session === pid || created.has(session)) ? (bySession.get(session) ?? []) : [];

  const ours = closure(
    candidates.filter((entry) => entry.marked || known.has(keyOf(entry))),
    (entry) => [...childrenOf(entry), ...fellowsOf(entry)],
  );
  // What the worker and the debugger started for themselves, such as lldb-server.
  const machinery = closure(
    candidates.filter((entry) => roleOf(entry) === 'worker' || roleOf(entry) === 'adapter'),
    (entry) => childrenOf(entry).filter((child) => roleOf(child) === undefined),
  );

  return [...ours]
    .map((entry) => {
      const { pid, start, session } = entry;
      const role = roleOf(entry) ?? (machinery.has(entry) ? 'adapter' : undefined);
      return { pid, start, session, role };
    })
    .filter(({ role }) => role !== undefined || !claim.keepChildren);
}

/**
 * Processes that name one of ours as their parent, when that pid is no longer its holder's. Only Windows keeps a
 * dead parent's pid, and a stranger may have had it since: so these are reported, and never signalled.
 */
export function findSuspects(
  claim: Claim,
  ownPids: ReadonlySet<number>,
  listing: readonly Listed[],
): number[] {
  if (claim.keepChildren) return [];
  const known = new Set(claim.known.map(keyOf));
  const holders = new Map(listing.map((entry) => [entry.pid, Number(entry.start)]));
  return listing
    .filter((entry) => isWithinReach(claim, entry) && !known.has(keyOf(entry)) && ownPids.has(entry.parent))
    .filter(({ parent, start }) => (holders.get(parent) ?? Infinity) > Number(start))
    .map(({ pid }) => pid);
}

/** The program's descendants, but for those that have left its OS session, as a daemon does. */
export function programFamily(claim: Claim, listing: readonly Listed[]): number[] {
  const programs = new Set(claim.known.filter(({ role }) => role === 'program').map(keyOf));
  const byParent = indexBy(listing, 'parent');
  const family = closure(
    listing.filter((entry) => programs.has(keyOf(entry))),
    ({ pid, session }) => (byParent.get(pid) ?? []).filter((child) => child.session === session),
  );
  return [...family].filter((entry) => !programs.has(keyOf(entry))).map(({ pid }) => pid);
}
