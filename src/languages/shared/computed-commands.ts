// Commands of a script or makefile whose name only the running shell knows: `"$step"`, `sh ci/$1`.
import path from 'node:path';

/** What may stand before a command's name, and what takes a script's name. */
const LEAD =
  /^(\s+|[@({!]|(if|then|do|else|eval|exec|source|include|\.|(ba)?sh( +-\w+)*) |\w+=("[^"]*"|\S*))*/;
/** A makefile's rule or assignment, a pattern of `case`. */
const NO_COMMAND = /^[^"']*:(\s|$)|^\S+ +[:+?]?=|^[^\s(]*\)\s*\S/;

/** The first command whose file name comes from a pattern, an argument, or another command's output. */
export function computedCommand(script: string): string | undefined {
  const text = withPlainVariables(script.replace(/\\\r?\n/g, ' '));
  const seen = new Set<string>();

  function isComputed(word: string): boolean {
    const variable = /^\$(\w+|[@*<])$/.exec(word)?.[1];
    if (variable === undefined) return /[$*]/.test(path.posix.basename(word));
    // The caller's own text has the arguments.
    if (!/^[a-z_]/i.test(variable) || seen.has(variable)) return false;
    seen.add(variable);
    if (new RegExp(`\\bread\\b[^\\n;]* ${variable}\\b`).test(text)) return true;
    const values = new RegExp(`\\b${variable}(?: *[:?]?= *(\\S+)| in ([^\\n;]*))`, 'g');
    return [...text.matchAll(values)].some(([, one, several]) =>
      unquoted(one ?? several ?? '')
        .split(/\s+/)
        .some(isComputed),
    );
  }

  const names = text.split(/[\n;&|]/).map(nameOf);
  return names.find((name) => name.includes('$') && isComputed(name))?.replaceAll('$…', '$(…)');
}

/** Of `make -C`, the folder, which chooses the makefile. Empty for what is no command. */
function nameOf(command: string): string {
  const rest = command.replace(LEAD, '');
  if (NO_COMMAND.test(rest)) return '';
  return unquoted(/\bmake\b.* -C +(\S+)/i.exec(rest)?.[1] ?? rest.replace(/[\s)].*/s, ''));
}

/** `${A}` and `$(A)` become `$A`, `${A:-b}` and `$(which b)` become `b`, and any other expansion `$…`. */
function withPlainVariables(text: string): string {
  const plainer = text
    .replace(/\$+[({](\w+)(?:\[.\])?[)}]/g, '$$$1')
    .replace(/\$+\{\w+:?[-=]([^{}\n]*)\}/g, '$1')
    .replace(/(?:\$+\(|`)(?:shell )?(?:which|command -v) ([\w.$-]+)[^()`\n]*[)`]/g, '$1')
    .replace(/\$+\([^()\n]*\)|\$+\{[^{}\n]*\}|`[^`\n]*`/g, '$…')
    .replace(/\$+/g, '$');
  return plainer === text ? text : withPlainVariables(plainer);
}

function unquoted(word: string): string {
  return word.replace(/["']/g, '');
}
