import { readFileSync } from 'node:fs';
import { TRANSCRIPT_VERSION, type TranscriptEntry, type TranscriptHeader } from '../mcp/transcripts.js';
import { badInput, messageOf } from '../protocol/errors.js';
import { clean } from '../render/sanitise.js';
import { splitLines } from '../support/text.js';

export function transcriptAsMarkdown(file: string): string {
  const [first = '', ...rest] = splitLines(read(file));
  const header = parse(first) as Partial<TranscriptHeader> | undefined;
  if (header?.transcript === undefined)
    throw badInput(`${file} is not a transcript. Give a file that --transcripts saved.`);
  if (header.transcript > TRANSCRIPT_VERSION)
    throw badInput(`${file} is from a later Breakwater. Upgrade to read it.`);

  const sections = rest.map((line, index) => {
    const entry = parse(line) as TranscriptEntry | undefined;
    // A server that was killed may have written half a line.
    if (typeof entry?.reply !== 'string') return `## ${index + 1}. (this line is damaged)`;
    const title = `## ${index + 1}. ${entry.tool} (${entry.isError ? 'error, ' : ''}${entry.ms} ms)`;
    return [title, fenced('json', JSON.stringify(entry.arguments ?? {})), fenced('text', entry.reply)].join(
      '\n\n',
    );
  });
  const intro = `# Debug session ${header.session ?? ''}\n\nStarted ${header.started ?? ''} in \`${header.cwd ?? ''}\`.`;
  return clean(`${[intro, ...sections].join('\n\n')}\n`);
}

function read(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw badInput(`${file} cannot be read (${messageOf(error)}). Give a file that --transcripts saved.`);
  }
}

function parse(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** The fence is longer than any run of backticks inside. */
function fenced(language: string, text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
