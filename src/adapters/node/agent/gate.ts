import type { Debugger } from 'node:inspector';
import { isUserScript, type GatePolicy } from './contract.js';
import type { LocalSession } from './local-session.js';
import type { Outbox } from './outbox.js';

/**
 * Holds a new script back until the adapter has put its breakpoints in. V8's own instrumentation breakpoints
 * cannot: they miss whatever is compiled as a function, which is all of CommonJS.
 */
export class Gate {
  policy: GatePolicy | undefined;

  constructor(
    private readonly session: LocalSession,
    outbox: Outbox,
  ) {
    session.watchScripts((script) => {
      if (!this.policy || !script.url || !this.#holds(script, this.policy)) return;
      outbox.pauseFor({ kind: 'script' });
      session.post('Debugger.pause');
    });
  }

  #holds({ url, scriptId, sourceMapURL }: Debugger.ScriptParsedEventDataType, policy: GatePolicy): boolean {
    const user = isUserScript(url);
    if (user && policy.nextUserScript) {
      policy.nextUserScript = false;
      return true;
    }
    return (
      policy.urlPatterns.some((pattern) => new RegExp(pattern).test(url)) ||
      policy.fileNames.includes(baseName(url)) ||
      (Boolean(sourceMapURL) && (policy.mapped === 'all' || (policy.mapped === 'user' && user))) ||
      (user && policy.words.length > 0 && this.#mentions(scriptId, policy.words))
    );
  }

  #mentions(scriptId: string, words: string[]): boolean {
    const answer = this.session.post('Debugger.getScriptSource', { scriptId });
    const source = (answer as Debugger.GetScriptSourceReturnType | undefined)?.scriptSource;
    return words.some((word) => source?.includes(word) ?? true);
  }
}

function baseName(url: string): string {
  if (!url.startsWith('file:')) return url.replace(/^.*[\\/]/, '');
  const name = url.replace(/[?#].*$/, '').replace(/^.*\//, '');
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}
