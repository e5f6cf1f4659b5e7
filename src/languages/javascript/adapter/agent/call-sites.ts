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

/** The program's frames beneath the expression that the debugger is evaluating, innermost first. */
export function callers(limit = Infinity): Caller[] {
  const saved = {
    prepareStackTrace: Reflect.get(Error, 'prepareStackTrace') as unknown,
    stackTraceLimit: Error.stackTraceLimit,
  };
  Object.assign(Error, { prepareStackTrace: (_: Error, sites: Site[]) => sites, stackTraceLimit: limit });
  const sites = new Error().stack as unknown as Site[];
  Object.assign(Error, saved);
  return sites.flatMap((site) => {
    const script = site.getScriptNameOrSourceURL();
    if (!script || script === AGENT_URL) return [];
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
