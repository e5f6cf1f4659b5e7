// A program must do under Breakwater what it does alone. tests/fixtures/differential/README.md says how to add one.
import { describe, expect, test } from 'vitest';
import { needs, takesLong } from '../../support/needs.js';
import { startServer } from '../../support/server.js';
import { programs, runPlainly, runToEnd, stage } from './differential.js';

const RECORDED = ['python', 'javascript', 'ruby', 'php', 'java'];

takesLong();

describe.for(programs.map((program) => [program.title, program] as const))('%s', ([, program]) => {
  needs(...program.needs);

  test('writes the same and ends the same with no breakpoint, a stop, a record and the recorder', async () => {
    const { file, line, record } = program;
    const launch = stage(program);
    const [alone, server] = await Promise.all([runPlainly(launch), startServer()]);
    expect(alone.output, 'a program that prints nothing compares nothing').not.toBe('');

    const bare = await runToEnd(server, 'launch', launch);
    expect.soft(bare.outcome, 'with no breakpoint').toEqual(alone);

    const stopped = await runToEnd(server, 'launch', { ...launch, breakpoints: [{ file, line }] });
    expect.soft(stopped.outcome, 'with a stop').toEqual(alone);
    const stop = stopped.replies.find(({ data }) => data.stop?.reason === 'breakpoint');
    expect.soft(stop?.data.stop?.line, stopped.text).toBe(line);

    const recorded = await runToEnd(server, 'launch', {
      ...launch,
      breakpoints: [{ file, line, record: [record] }],
    });
    expect.soft(recorded.outcome, 'with a record').toEqual(alone);
    const rows = recorded.replies.flatMap(({ data }) => data.records?.[0]?.rows ?? []);
    expect.soft(rows.length, recorded.text).toBeGreaterThan(0);

    if (!RECORDED.includes(program.language)) return;
    const explained = await runToEnd(server, 'explain', launch);
    expect.soft(explained.outcome, 'under the recorder').toEqual(alone);
    expect.soft(explained.text).toMatch(/\d+ steps? recorded/);
  });
});
