import { expect, it, vi } from 'vitest';
import { END, HelperProcess } from '../../../../src/containment/platforms/helper-process.js';
import { expectAllToDie } from '../../../support/processes.js';

const ANSWERER = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  if (line === 'exit') process.exit();
  if (line === 'refuse') console.log('half an answer\\n${END} denied');
  else if (line !== 'hang') console.log(process.pid + ' ' + line + '\\r\\n${END} ');
})`;

it('answers in order from one process, and a failure is never an empty answer', async ({
  onTestFinished,
}) => {
  const helper = new HelperProcess(process.execPath, ['-e', ANSWERER]);
  const [first, refused, second] = await Promise.allSettled(
    ['é', 'refuse', 'b'].map((line) => helper.ask(line)),
  );
  const pid = parseInt((first as PromiseFulfilledResult<string>).value);
  expect([first, refused, second]).toMatchObject([
    { value: `${pid} é\n` },
    { reason: { message: expect.stringMatching(/failed: denied$/) } },
    { value: `${pid} b\n` },
  ]);

  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const hung = expect(helper.ask('hang')).rejects.toThrow('did not answer');
  await vi.runOnlyPendingTimersAsync();
  await hung;
  await expect(helper.ask('too soon')).rejects.toThrow('did not answer');

  vi.advanceTimersByTime(2000);
  expect(parseInt(await helper.ask('again'))).not.toBe(pid);
  await expect(helper.ask('exit')).rejects.toThrow('it exited');
  vi.useRealTimers();
  await expectAllToDie([pid]);
});

it('says so when the helper cannot start', async () => {
  await expect(new HelperProcess('/no/such/helper', []).ask('a')).rejects.toThrow(/helper failed.*ENOENT/);
});
