// `breakwater config`: the file's text goes to stdout, and where it belongs to stderr.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { platform } from '../platform/index.js';
import { distPath, realPath } from '../support/paths.js';
import { shellJoin } from '../support/text.js';

interface Printed {
  where: string;
  text: () => string;
}

/**
 * This Node by its name on PATH. `execPath` has its links resolved, and so names a version's folder, which an upgrade by
 * Homebrew removes. fnm's links last only as long as their shell.
 */
function lastingNodePath(): string {
  const own = realPath(process.execPath);
  const names = (process.env.PATH ?? '')
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder) && !folder.includes('fnm_multishells'))
    .map((folder) => path.join(folder, platform.executableName('node')));
  return names.find((file) => realPath(file) === own) ?? process.execPath;
}

/** Absolute paths, since hosts start servers with a bare PATH and in any folder. */
const server = { command: lastingNodePath(), args: [distPath('breakwater.cjs'), 'stdio'] };
const json = (value: object) => (): string => `${JSON.stringify(value, undefined, 2)}\n`;
const shipped = (file: string) => (): string => readFileSync(distPath('..', 'agents', file), 'utf8');
/** For hosts that cut a call short at 60 s, whatever progress is sent. */
const MAX_WAIT_MS = '50000';
/** What describes this very shell, and not the user's set-up. */
const OF_THIS_SHELL = /^(?:_|PWD|OLDPWD|SHLVL|npm_.*)$/;
const common = json({ mcpServers: { breakwater: server } });

const CONFIGS = {
  'claude-code': {
    where: `Merge this into .mcp.json in the project, or run:\n  ${shellJoin(['claude', 'mcp', 'add', '--scope', 'user', 'breakwater', '--', server.command, ...server.args])}`,
    text: common,
  },
  'claude-desktop': {
    where: 'Merge this into claude_desktop_config.json (Settings > Developer > Edit Config).',
    text: json({ mcpServers: { breakwater: { ...server, env: { BREAKWATER_MAX_WAIT_MS: MAX_WAIT_MS } } } }),
  },
  cursor: { where: 'Merge this into ~/.cursor/mcp.json, or .cursor/mcp.json in the project.', text: common },
  vscode: {
    where: 'Merge this into .vscode/mcp.json in the project.',
    text: json({ servers: { breakwater: { type: 'stdio', ...server } } }),
  },
  codex: {
    where:
      "Append this to ~/.codex/config.toml. Codex gives programs only the variables that env_vars names, which are this shell's: remove those that they should not see.",
    // JSON's strings and arrays are valid TOML.
    text: () => {
      const env_vars = Object.keys(process.env)
        .filter((name) => !OF_THIS_SHELL.test(name))
        .sort();
      const fields = Object.entries({ ...server, env_vars }).map(
        ([name, value]) => `${name} = ${JSON.stringify(value)}\n`,
      );
      return `[mcp_servers.breakwater]\n${fields.join('')}env = { BREAKWATER_MAX_WAIT_MS = "${MAX_WAIT_MS}" }\n`;
    },
  },
  gemini: {
    where:
      'Merge this into ~/.gemini/settings.json, or .gemini/settings.json in the project. Gemini starts no server in a folder that you have not trusted, and withholds variables whose names look secret unless the entry\'s env lists them, as "NAME": "$NAME".',
    text: common,
  },
  skill: {
    where: "Save this as breakwater/SKILL.md in your host's skills folder, such as ~/.claude/skills.",
    text: shipped('skills/breakwater/SKILL.md'),
  },
  subagent: {
    where: "Save this as debugger.md in your host's agents folder, such as ~/.claude/agents.",
    text: shipped('subagents/debugger.md'),
  },
} satisfies Record<string, Printed>;

export const CONFIG_NAMES = Object.keys(CONFIGS);

export function printConfig(name: keyof typeof CONFIGS): void {
  process.stderr.write(`${CONFIGS[name].where}\n`);
  if (distPath().split(path.sep).includes('_npx')) {
    process.stderr.write(
      'This copy is in the cache of npx, which may be cleared. Run "install" in place of "config" first.\n',
    );
  }
  process.stdout.write(CONFIGS[name].text());
}
