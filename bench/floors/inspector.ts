import type { Debugger, Runtime } from 'node:inspector';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { JsonLines } from '../json-lines.js';
import type { Work } from '../programs.js';
import { byName, type Session, type View } from '../sides/side.js';
import { callBack } from './call-back.js';
import type { Family } from '../family.js';
import type { Workbench } from '../workbench.js';

type Paused = Debugger.PausedEventDataType;

function show({ value, preview }: Runtime.RemoteObject): string {
  const members = preview?.properties.map((each) =>
    preview.subtype ? each.value : `${each.name}: ${each.value}`,
  );
  return members?.join(', ') ?? String(value);
}

export async function launchInspector(work: Work, bench: Workbench, family: Family): Promise<Session> {
  const args = ['--require', path.join(bench.root, 'bench/floors/inspector-preload.cjs'), work.file];
  const { child, socket } = await callBack(bench, (env) =>
    family.spawn(bench.node, args, path.dirname(work.file), env),
  );
  const cdp = new JsonLines(socket, socket);
  const url = pathToFileURL(work.file).href;
  const setBreakpoint = (line: number, condition?: string): Promise<unknown> =>
    cdp.request('Debugger.setBreakpointByUrl', { url, lineNumber: line - 1, condition });
  const stopAfter = (method: string): Promise<Paused> => {
    const paused = cdp.next<Paused>('Debugger.paused');
    cdp.notify(method);
    return paused;
  };
  const view = async ({ callFrames }: Paused): Promise<View> => {
    const { result } = await cdp.request<Runtime.GetPropertiesReturnType>('Runtime.getProperties', {
      objectId: callFrames[0]?.scopeChain[0]?.object.objectId,
      generatePreview: true,
    });
    return {
      line: (callFrames[0]?.location.lineNumber ?? 0) + 1,
      stack: callFrames.map((frame) => frame.functionName),
      locals: byName(result.map(({ name, value }) => ({ name, value: value ? show(value) : '' }))),
    };
  };

  await Promise.all([cdp.request('Debugger.enable'), setBreakpoint(work.firstLine)]);
  return {
    firstStop: await stopAfter('release').then(view),
    step: () => stopAfter('Debugger.stepOver').then(view),
    async approach({ before }) {
      await setBreakpoint(before);
      await stopAfter('Debugger.resume');
    },
    ways: {
      async condition({ body, after }) {
        await Promise.all([
          setBreakpoint(body, '!(globalThis.kept ??= []).push(value)'),
          setBreakpoint(after),
        ]);
        await stopAfter('Debugger.resume');
        const read = { expression: 'kept', returnByValue: true };
        return (await cdp.request<Runtime.EvaluateReturnType>('Runtime.evaluate', read)).result
          .value as number[];
      },
    },
    close: async () => void child.kill('SIGKILL'),
  };
}
