import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { expectAllToDie, isAlive } from '../../support/processes.js';
import { localsOf } from '../../support/server.js';
import { freePort, py, pythonProject, valuesOf } from './support.js';

const FRAMEWORKS = [
  {
    title: 'Flask',
    command: (port: number) => `flask --app app run --debug --port ${port}`,
    path: 'request.path',
    app: py`
      from flask import Flask, request
      app = Flask(__name__)

      @app.get("/hi")
      def hello():
          word = "one"
          return word  # here
    `,
  },
  {
    title: 'Django',
    command: (port: number) => `python app.py runserver 127.0.0.1:${port}`,
    path: 'request.path',
    app: py`
      from django.conf import settings
      from django.core.management import execute_from_command_line
      from django.http import HttpResponse
      from django.urls import path

      def hello(request):
          word = "one"
          return HttpResponse(word)  # here

      urlpatterns = [path("hi", hello)]
      settings.configure(DEBUG=True, SECRET_KEY="test", ROOT_URLCONF=__name__)
      execute_from_command_line()
    `,
  },
  {
    title: 'uvicorn',
    command: (port: number) => `uvicorn app:app --reload --lifespan off --port ${port}`,
    path: 'scope["path"]',
    app: py`
      async def app(scope, receive, send):
          word = "one"
          await send({"type": "http.response.start", "status": 200})  # here
          await send({"type": "http.response.body", "body": word.encode()})
    `,
  },
];

test.for(FRAMEWORKS)(
  '$title stops in a view, before and after its reloader restarts it',
  async (framework) => {
    const server = await pythonProject({ 'app.py': framework.app });
    const port = await freePort();
    const breakpoints = [{ file: 'app.py', text: '# here' }];
    await server.launch(framework.command(port), { breakpoints, timeout_ms: 0 });

    /** Sends requests until one stops, and lets it finish. */
    async function visit() {
      for (;;) {
        const body = fetch(`http://127.0.0.1:${port}/hi`).then(
          (response) => response.text(),
          () => undefined,
        );
        let settled = false;
        void body.then(() => (settled = true));
        do {
          const stop = await server.call('control', { action: 'wait', timeout_ms: 300 });
          expect(stop.data.state, stop.text).toMatch(/starting|running|paused/);
          if (stop.data.state !== 'paused') continue;
          const [pid, url] = await valuesOf(server, ['__import__("os").getpid()', framework.path]);
          await server.call('control', { timeout_ms: 0 });
          return { word: localsOf(stop).word, pid: Number(pid), url, body: await body };
        } while (!settled);
        expect(await body, 'a request was answered without a stop').toBeUndefined();
      }
    }

    const before = await visit();
    expect(before).toMatchObject({ word: "'one'", url: "'/hi'", body: 'one' });

    const file = path.join(server.cwd, 'app.py');
    writeFileSync(file, readFileSync(file, 'utf8').replace('"one"', '"three"'));
    // A watcher that has not yet made its first scan misses an edit, so the file is touched until the child is gone.
    await expect
      .poll(
        () => {
          const alive = isAlive(before.pid);
          if (alive) utimesSync(file, new Date(), new Date());
          return alive;
        },
        { interval: 1500 },
      )
      .toBe(false);
    const after = await visit();
    expect(after).toMatchObject({ word: "'three'", url: "'/hi'" });

    await server.call('close');
    await expectAllToDie([after.pid]);
  },
);
