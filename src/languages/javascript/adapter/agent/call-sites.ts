import { AGENT_URL, type RawCaller } from './contract.js';

type Site = NodeJS.CallSite & {
  getEnclosingLineNumber(): number;
  getEnclosingColumnNumber(): number;
  getScriptNameOrSourceURL(): string | null | undefined;
  isAsync(): boolean;
};

export interface Caller extends RawCaller {
  /** Where its function is defined. */
  key: string;
  /** It is not on the stack, but awaits the frames that are. */
  awaiting: boolean;
}

const asSites = (_: Error, sites: NodeJS.CallSite[]): NodeJS.CallSite[] => sites;

/** The frames beneath the running call of `callee`, innermost first. This `Error` is the agent's own. */
export function topSites(callee: (...args: never[]) => unknown, limit: number): Site[] {
  const { stackTraceLimit } = Error;
  const holder: { stack?: Site[] } = {};
  Error.prepareStackTrace = asSites;
  Error.stackTraceLimit = limit;
  Error.captureStackTrace(holder, callee);
  const { stack = [] } = holder;
  Reflect.set(Error, 'prepareStackTrace', undefined);
  Error.stackTraceLimit = stackTraceLimit;
  return stack;
}

/** Two frames of the agent's, the condition's, and the program's. */
const TO_PROGRAM = 4;

/** Where the program stands while a condition runs, counted from 1. */
export function topPosition(): { line: number; column: number } | undefined {
  const site = topSites(topPosition, TO_PROGRAM).find((each) => scriptOf(each) !== undefined);
  return site && { line: site.getLineNumber() ?? 0, column: site.getColumnNumber() ?? 0 };
}

/** Nothing for the agent's frames and the debugger's expressions. */
function scriptOf(site: Site): string | undefined {
  const script = site.getScriptNameOrSourceURL();
  return !script || script === AGENT_URL ? undefined : script;
}

/** The program's frames beneath the expression that the debugger is evaluating, innermost first. */
export function callers(limit = Infinity): Caller[] {
  return topSites(callers, limit).flatMap((site) => {
    const script = scriptOf(site);
    if (script === undefined) return [];
    // A function at the very start of a file begins where the file's own code does.
    const key = `${site.getFunctionName() ?? ''}@${script}:${site.getEnclosingLineNumber()}:${site.getEnclosingColumnNumber()}`;
    return [
      {
        key,
        name: site.getFunctionName() ?? '',
        url: script,
        line: site.getLineNumber() ?? 0,
        column: site.getColumnNumber() ?? 0,
        awaiting: site.isAsync(),
      },
    ];
  });
}
