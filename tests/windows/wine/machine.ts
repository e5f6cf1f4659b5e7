// Makes a Wine prefix more like a user's Windows.
import { execFileSync } from 'node:child_process';
import path from 'node:path';

/** Wine passes Linux's variables on, and those such as PYTHONPATH or npm's name Linux's files. */
const OF_WINDOWS =
  /^(Path|PathExt|ComSpec|System\w+|WinDir|User(Name|Profile)|Home(Drive|Path)|(Local)?AppData|Program.*|Wine.*|LC_ALL)$/i;

export function prepareMachine() {
  for (const name of Object.keys(process.env)) if (!OF_WINDOWS.test(name)) delete process.env[name];
  const temp = path.resolve('../Temp');
  Object.assign(process.env, {
    TEMP: temp,
    // Wine's cmd.exe reads this one, and fails on a space in it.
    TMP: 'C:\\windows\\temp',
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
    npm_config_cache: path.join(temp, 'npm'),
  });
  execFileSync('python', [path.join(import.meta.dirname, 'powershell.py'), 'install']);
}
