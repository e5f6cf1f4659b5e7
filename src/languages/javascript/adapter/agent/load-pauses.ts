import type { Debugger } from 'node:inspector';
import { promiseHooks } from 'node:v8';
import { AGENT_URL, isUserScript, type LoadPausePolicy } from './contract.js';
import type { LocalSession } from './local-session.js';
import type { Outbox } from './outbox.js';

/**
 * Holds a new script back until the adapter has put its breakpoints in. V8's own instrumentation breakpoints
 * cannot: they miss whatever is compiled as a function, which is all of CommonJS.
 */
export class LoadPauses {
  policy: LoadPausePolicy | undefined;

  constructor(
    private readonly session: LocalSession,
    outbox: Outbox,
  ) {
    session.watchScripts((script) => {
      if (!this.policy || !script.url || script.url === AGENT_URL || !this.#holds(script, this.policy))
        return;
      if (!outbox.pauseFor({ kind: 'script' })) return;
      session.post('Debugger.pause');
      giveNextMicrotaskAFrame();
    });
  }

  #holds(
    { url, scriptId, sourceMapURL }: Debugger.ScriptParsedEventDataType,
    policy: LoadPausePolicy,
  ): boolean {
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

/** The pause comes at V8's next stack check. Between two microtasks that has no frame, and V8 crashes. */
function giveNextMicrotaskAFrame(): void {
  const unhook = promiseHooks.onBefore(() => unhook()) as () => void;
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
