import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listeningPorts } from '../../../src/containment/ports.js';
import type { Sessions } from '../../../src/protocol/results.js';
import { JAVA, needs } from '../../support/needs.js';
import { localsOf, project, startServer } from '../../support/server.js';
import { javac } from './javac.js';
import { marked } from './support.js';

needs(...JAVA);

const APP = `package com.acme;
public class App {
    static int twice(int n) {
        int result = 2 * n;
        return result; // @return
    }
    public static void main(String[] args) {
        System.out.println(twice(args[0].length()));
    }
}
`;
const SOURCE = 'modules/app/code/com/acme/App.java';

test('java -jar and a start script: sources are found, and no debug port stays open', async () => {
  const cwd = project({ [SOURCE]: APP, 'run.sh': '#!/bin/sh\njava -jar app.jar a\njava -jar app.jar abc\n' });
  javac(cwd, '-g', SOURCE);
  execFileSync('jar', ['-cfe', 'app.jar', 'com.acme.App', '-C', 'classes', '.'], { cwd });
  const server = await startServer();

  const own = '-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0';
  const command = `java ${own} -jar app.jar "a b"`;
  const stop = await server.call('launch', { command, cwd, breakpoints: [{ function: 'twice' }] });
  expect(stop.data.stop).toMatchObject({ function: 'App.twice', file: path.join(cwd, SOURCE), line: 4 });
  const { pids } = (await server.call<Sessions>('sessions')).data.sessions[0]!;
  expect([...(await listeningPorts(pids.program!)), ...(await listeningPorts(pids.adapter!))]).toEqual([]);
  expect((await server.call('control', { action: 'step_out' })).data.stop?.returned).toBe('6');
  expect((await server.call('control')).data).toMatchObject({ exit: { code: 0 }, output: '6\n' });

  const first = await server.call('launch', {
    command: './run.sh',
    cwd,
    breakpoints: [marked(cwd, SOURCE, 'return')],
  });
  expect(localsOf(first)).toEqual({ n: '1', result: '2' });
  const second = await server.call('control');
  expect(localsOf(second)).toEqual({ n: '3', result: '6' });
  expect([first.data.output ?? '', second.data.output]).toEqual(['', '2\n']);
});

test('classes compiled without -g are named, with the remedy', async () => {
  const cwd = project({ [SOURCE]: APP });
  const server = await startServer();
  const launch = {
    command: 'java -cp classes com.acme.App x',
    cwd,
    breakpoints: [marked(cwd, SOURCE, 'return')],
  };
  javac(cwd, SOURCE);
  const stop = await server.call('launch', launch);
  expect(localsOf(stop)).toEqual({ arg0: '1' });
  expect(stop.text).toMatch(/com\.acme\.App was compiled without.*javac -g/);
  await server.call('close');

  javac(cwd, '-g:none', SOURCE);
  const run = await server.call('launch', launch);
  expect(run.data.state).toBe('exited');
  expect(run.text).toMatch(/com\.acme\.App has no line numbers.*javac -g/);
});

test('a compile error, a missing file, a wrong option and a missing JDK each say what to do', async () => {
  const cwd = project({ 'Bad.java': 'class Bad {\n  int x = "a";\n}\n' });
  const server = await startServer();
  const failure = async (command: string, args = {}) =>
    (await server.attempt('launch', { command, cwd, ...args })).text;
  expect(await failure('java Bad.java')).toMatch(/Bad\.java:2: error: incompatible types/);
  expect(await failure('java Nope.java')).toContain('There is no file Nope.java');
  expect(await failure('java -jar nope.jar')).toContain('There is no file nope.jar');
  expect(await failure('java Bad.java', { adapter_options: { sources: [] } })).toContain('sourcePaths');
  expect(await failure('PATH=/nowhere java Bad.java')).toMatch(/java is not on PATH.*install.*jdk/);
  const jre = project({ 'bin/java': '#!/bin/sh\n', release: 'JAVA_VERSION="17.0.1"\n' });
  expect(await failure(`JAVA_HOME= PATH=${jre}/bin java Bad.java`)).toMatch(/only a runtime.*install.*jdk/);
  expect(readdirSync(cwd)).toEqual(['Bad.java']);
});

test('attaches by port and by pid, and close leaves the JVM running', async () => {
  const cwd = project('java/tour');
  javac(cwd, '-g', 'Flow.java');
  const agent = '-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0';
  const jvm = spawn('java', [agent, '-cp', 'classes', 'Flow', 'count'], { cwd });
  onTestFinished(() => void jvm.kill('SIGKILL'));
  let output = '';
  jvm.stdout.on('data', (chunk) => (output += chunk));
  const movesOn = async () => {
    const seen = output.split('old').length;
    await expect.poll(() => output.split('old').length).toBeGreaterThan(seen + 2);
  };
  await movesOn();
  const server = await startServer();
  const breakpoints = [marked(cwd, 'Flow.java', 'label')];

  const port = Number(/address: (\d+)/.exec(output)?.[1]);
  expect((await server.call('attach', { port, cwd, breakpoints })).data.stop).toMatchObject(breakpoints[0]!);
  await server.call('close');
  await movesOn();

  expect((await server.call('attach', { pid: jvm.pid, cwd, breakpoints })).data.stop).toMatchObject(
    breakpoints[0]!,
  );
  await server.call('close', { terminate: true });
  await expect.poll(() => jvm.exitCode ?? jvm.signalCode).not.toBeNull();

  const silent = createServer((socket) => socket.on('error', () => undefined)).listen(0, '127.0.0.1');
  onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  const wrong = await server.attempt('attach', {
    port: (silent.address() as AddressInfo).port,
    language: 'java',
  });
  expect(wrong.text).toMatch(/No JVM takes a debugger.*no answer/);

  const plain = spawn('java', ['-cp', 'classes', 'Flow', 'count'], { cwd, stdio: 'ignore' });
  onTestFinished(() => void plain.kill('SIGKILL'));
  expect((await server.attempt('attach', { pid: plain.pid, cwd })).text).toMatch(
    /no JDWP port.*-agentlib:jdwp/,
  );
});
