// A wait that runs out names the breakpoint that took it. Each program spins in a loop, and its `slow` sleeps.
// The sleep is nearly all that the loop then does, so the breakpoint's share does not depend on the machine's speed.
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { serverEnv } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';
import { rows } from './rows.js';

const PROGRAMS: Record<string, string> = {
  'main.py': `import time
def slow():
    time.sleep(0.2)
    return 1
def main():
    turn = 0 # @start
    while turn >= 0:
        turn += 1 # @loop
    print(turn) # @never
main()
`,
  'main.cjs': `globalThis.slow = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200);
let turn = 0; // @start
while (turn >= 0) {
  turn += 1; // @loop
}
`,
  'main.rb': `def slow() = sleep(0.2)
turn = 0 # @start
while turn >= 0
  turn += 1 # @loop
end
`,
  'main.php': `<?php
function slow() { usleep(200000); return 1; }
$turn = 0; // @start
while ($turn >= 0) {
    $turn += 1; // @loop
}
`,
  'main.go': `package main
import "time"
func slow() int { time.Sleep(200 * time.Millisecond); return 1 }
func main() {
	turn := slow() // @start
	for turn >= 0 {
		turn += 1 // @loop
	}
}
`,
  'Main.java': `public class Main {
    static int slow() throws Exception { Thread.sleep(200); return 1; }
    public static void main(String[] args) {
        long turn = 0; // @start
        while (turn >= 0) {
            turn += 1; // @loop
        }
        System.out.println(turn); // @never
    }
}
`,
  'program.c': `#include <unistd.h>
int slow(void) { usleep(200000); return 1; }
int main(void) {
    long turn = 0; // @start
    while (turn >= 0) {
        turn += 1; // @loop
    }
}
`,
};

const pythonVersion = execFileSync('python3', ['-V'], { env: serverEnv(), encoding: 'utf8' });

describe.for(rows.filter(({ file }) => file in PROGRAMS).map((row) => [row.title, row] as const))(
  '%s',
  ([, row]) => {
    needs(...row.needs);

    test('a wait that runs out names the breakpoint that took it, until that is removed', async () => {
      const { file } = row;
      const cwd = project(row.fixture, { [file]: PROGRAMS[file]! });
      row.build?.(cwd);
      const { call } = await startServer({ env: row.env });
      const start = { command: row.command, cwd, ...row.launch, breakpoints: [{ file, text: '@start' }] };
      expect((await call('launch', start)).data.state).toBe('paused');
      const wait = async (timeout_ms: number) => (await call('control', { action: 'wait', timeout_ms })).text;

      await call('control', { breakpoints: [{ file, text: '@loop', record: ['slow()'] }], timeout_ms: 0 });
      await expect
        .poll(() => wait(1000), { timeout: 60_000 })
        .toMatch(
          /Breakpoint 2, \S+, was hit about [\d.]+ times a second\. It took at least \d+% of this wait\..*remove: \[2\]/,
        );

      await call('breakpoints', { remove: [2] });
      expect(await wait(100)).not.toContain('times a second');

      // In these, a breakpoint slows its function even if it is never hit.
      const isOldPython = row.title === 'python' && /^Python 3\.([89]|1[01])\./.test(pythonVersion);
      if (row.language !== 'java' && !isOldPython) return;
      await call('breakpoints', { add: [{ file, text: '@never' }] });
      await expect
        .poll(() => wait(100), { timeout: 60_000 })
        .toContain(`busy in main, which has a breakpoint on line ${row.language === 'java' ? 8 : 9}.`);
    });
  },
);
