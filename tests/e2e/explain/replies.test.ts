// What the replies of explain and history must hold, so that no read of the source need follow.
import { expect, test } from 'vitest';
import { project, startServer } from '../../support/server.js';

const PAGE = `import unittest

class Page:
    def __init__(self, title):
        self._cache = {}
        self.title = title

def render(page):
    for part in ("a", "b", "c", "d", "e"):
        len(part)
    if page.title == "":
        return "untitled"
    class Body:
        def text(self):
            return super().text()
    parts = []
    parts += ["footer"]
    return "x" * 1500 + page.title

class Test(unittest.TestCase):
    def test_render(self):
        text = render(Page("one"))
        expected = "x" * 1500 + "two"
        assert text == expected
`;

test('a plain assert has its two sides, and a call its conditions and the lines that it passed by', async () => {
  const { call } = await startServer({ cwd: project({ 'test_page.py': PAGE }) });
  const command = 'python3 -m unittest test_page';
  const difference = "first difference, at character 1502 as printed: expected `two'`, actual `one'`";
  const { text } = await call('explain', { command });
  expect(text).toContain(difference);
  expect(text).toContain("Page(title='one', _cache={})");
  expect(text).toContain("« 5 turns part='a'; part='b'; …\n");

  expect(text).toMatch(/#4 <class Body>\(\) test_page.py:13\n/);
  expect((await call('history', { grep: 'footer' })).text).toMatch(/^1 value,/);

  const life = (await call('history', { call: 3 })).text;
  expect(life).toContain('11  if page.title == "":   « false');
  expect(life).toMatch(/lines not run:\n 12 +return "untitled"$/);
  expect(life).not.toMatch(/^ 9 .*« (true|false)/m);

  const stop = await call('launch', { command });
  expect(stop.text).toContain(difference);
});

test.for([
  ['python3 a.py', 'def first(xs):\n    return next(filter(lambda x: x > 5, xs))\nfirst([1, 2])\n'],
  ['node a.js', 'function first(xs) {\n  return xs.find((x) => x > 5).y;\n}\nfirst([1, 2]);\n'],
])('%s: a failure is not placed in a lambda of its line that has returned', async ([command, source]) => {
  const { call } = await startServer({ cwd: project({ [command!.split(' ')[1]!]: source! }) });
  const { text } = await call('explain', { command });
  expect(text).toMatch(/ 1\. first, a\.\w+:2, in #2: .*the exception was raised here/);
  expect(text.split('suspects')[0]).not.toMatch(/-> false/i);
});
