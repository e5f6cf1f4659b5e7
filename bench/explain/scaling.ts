// How the time grows with the steps, and what snoop takes to record the same.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { Explanation } from '../../src/protocol/history.js';
import { timePlainRun } from './measure.js';
import { pythonEnvironment } from './releases.js';
import { PATIENCE_MS, type Server } from './server.js';

const STEPS_PER_TURN = 5;
const SIZES = [20_000, 200_000];

const PROGRAM = `import sys


def price(item, qty):
    rate = 0.9 if qty > 5 else 1
    return item["cost"] * qty * rate


def main(turns):
    item, total = {"sku": "B7", "cost": 4.5}, 0
    for turn in range(turns):
        qty = turn % 10
        total += price(item, qty)
    assert total < 0


if sys.argv[2:] == ["snoop"]:
    import snoop

    snoop.install(out=open("snoop.log", "w"), color=False)
    main = snoop(depth=2)(main)
main(int(sys.argv[1]))
`;

export async function measureScaling(server: Server): Promise<Record<string, string | number>[]> {
  const cwd = path.join(server.folder, 'scaling');
  mkdirSync(cwd);
  writeFileSync(path.join(cwd, 'prices.py'), PROGRAM);
  symlinkSync(pythonEnvironment(), path.join(cwd, '.venv'));
  const rows = [];
  for (const steps of SIZES) {
    const command = `python3 prices.py ${steps / STEPS_PER_TURN}`;
    const reply = await server.call<Explanation>('explain', { cwd, command, timeout_ms: PATIENCE_MS });
    await server.call('close', { session: reply.data.session });
    if (reply.data.failure?.exception?.type !== 'AssertionError')
      throw new Error(`Unexpected: ${reply.text}`);
    rows.push({
      steps,
      'plain, ms': Math.round(timePlainRun({ cwd, command })),
      'explain, ms': Math.round(reply.ms),
      'snoop, ms': Math.round(timePlainRun({ cwd, command: `${command} snoop` })),
    });
  }
  return rows;
}
