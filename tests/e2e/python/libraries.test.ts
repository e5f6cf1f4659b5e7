// The values of well-known libraries, and the exceptions that frameworks catch.
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Evaluation } from '../../../src/protocol/results.js';
import { TOOLS } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { localsOf } from '../../support/server.js';
import { freePort, py, pythonProject, valuesOf } from './support.js';

const LIBRARIES = path.join(TOOLS, 'python/libraries');
const PYTHON = path.join(LIBRARIES, 'bin/python');
needs(LIBRARIES);

test('arrays and tables lead with their shape, and models with their columns, without a query', async () => {
  const server = await pythonProject({
    'app.py': py`
      import io, django, numpy as np, pandas as pd
      from django.conf import settings
      from django.db import models
      from sqlalchemy import orm
      settings.configure()
      django.setup()
      class Base(orm.DeclarativeBase): pass
      class Person(Base):
          __tablename__ = "person"
          id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
          name: orm.Mapped[str]
          age: orm.Mapped[int]
      class Book(models.Model):
          title = models.TextField()
          class Meta: app_label = "shop"
      def run():
          array = np.arange(6000.).reshape(100, 60)
          close = np.array([0.3, 0.1 + 0.2])
          table = pd.DataFrame({"price": [1.5, None, 3] * 100, "qty": [1, 2, 3] * 100})
          column = table["qty"]
          person, book, books = Person(id=1, name="bob"), Book(id=2, title="Emma"), Book.objects.all()
          view, file, accents = memoryview(b"ab"), io.BytesIO(b"cd"), ("\u00e9", "e\u0301")
          one, other = bytes(500) + b"1", bytes(500) + b"2"
          table["cost"]
      run()
    `,
  });
  const stop = await server.launch(`${PYTHON} app.py`);
  const locals = localsOf(await server.call('inspect'));
  expect(locals).toMatchObject({
    array: expect.stringMatching(
      /^ndarray\(shape=\(100, 60\), dtype=float64\) \[\[0\.0, 1\.0, \.\.\., 58\.0, 59\.0\], /,
    ),
    close: 'ndarray(shape=(2,), dtype=float64) [0.3, 0.30000000000000004]',
    table: 'DataFrame(300 rows x 2 columns; price: float64, qty: int64)',
    column: 'Series(300 rows; qty: int64) {0: 1, 1: 2, 2: 3, 3: 1, 4: 2, …}',
    person: "Person(id=1, name='bob', age=<not loaded>)",
    book: "Book(id=2, title='Emma')",
    books: 'QuerySet(Book, not fetched)',
    view: "memoryview(2 bytes) b'ab'",
    file: "BytesIO(position=0, bytes=b'cd')",
    accents: "('é', 'e\\u0301')",
  });
  expect(locals.one).not.toBe(locals.other);
  expect(stop.data.stop?.exception).toMatchObject({ type: 'KeyError', message: "'cost'" });

  const evaluate = (args: object) =>
    server.call<{ results: Evaluation[] }>('evaluate', { expressions: ['table'], ...args });
  expect((await evaluate({})).text).toMatch(/\n.*1\b.*'price': nan, 'qty': 2.*\n/);
  expect((await evaluate({ depth: 1, start: 299 })).data.results[0]).toMatchObject({
    total: 300,
    children: [{ name: '299', value: "{'price': 3.0, 'qty': 3}" }],
  });
  expect(await valuesOf(server, ['books._result_cache'])).toEqual(['None']);
});

test('an exception that FastAPI catches is noted, and the server goes on', async () => {
  const port = await freePort();
  const { launch, call } = await pythonProject({
    'app.py': py`
      from fastapi import FastAPI, HTTPException
      app = FastAPI()
      @app.get("/share/{n}")
      def share(n: int):
          if n < 0: raise HTTPException(404)
          return 10 // n
    `,
  });
  await launch(`${PYTHON} -m uvicorn app:app --port ${port}`, { timeout_ms: 0 });
  const status = async (n: number) => (await fetch(`http://127.0.0.1:${port}/share/${n}`)).status;
  await expect.poll(() => status(-1)).toBe(404);
  expect([await status(0), await status(2)]).toEqual([500, 200]);
  const reply = await call('control', { action: 'wait', timeout_ms: 100 });
  expect(reply.data.state).toBe('running');
  expect(reply.data.notes?.filter((note) => note.includes('caught'))).toEqual([
    expect.stringMatching(/FastAPI.*ZeroDivisionError.*app.py:6/),
  ]);
});

test("so is one that Celery, Django or an event loop catches, but none that the program's own code does", async () => {
  const { launch } = await pythonProject({
    'app.py': py`
      import asyncio, celery, django, logging
      from django.conf import settings
      from django.test import Client
      from django.urls import path
      queue = celery.Celery(broker="memory://")
      @queue.task
      def job(): raise KeyError("in a job")
      def view(request): raise OSError("in a view")
      async def forgotten(): raise ValueError("in a task")
      async def main():
          asyncio.create_task(forgotten())
          await asyncio.sleep(0)
      urlpatterns = [path("", view)]
      settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], SECRET_KEY="test")
      django.setup()
      job.apply()
      Client(raise_request_exception=False).get("/")
      asyncio.run(main())
      try: 1 / 0
      except ZeroDivisionError: logging.exception("handled")
    `,
  });
  const end = await launch(`${PYTHON} app.py`);
  expect(end.data.exit, end.text).toEqual({ code: 0 });
  expect(end.data.notes).toEqual([
    expect.stringMatching(/Celery.*in a job.*app.py:7/),
    expect.stringMatching(/Django.*in a view.*app.py:8/),
    expect.stringMatching(/asyncio.*in a task.*app.py:9/),
  ]);
});
