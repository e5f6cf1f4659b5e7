// Property-based runners and retries catch failed assertions. What led to those must not count for one that passes.
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Explanation } from '../../../src/protocol/history.js';
import { JUNIT4_JARS } from '../../support/environment.js';
import { JAVA, needs, PHP, RUBY } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';

const CLASS_PATH = `-cp '${['.', ...JUNIT4_JARS].join(path.delimiter)}'`;

// In each, line 3 of `cap` is wrong. The test gives it 50, whose failure is caught, then 1, and then 10.
const CASES = [
  {
    name: 'python',
    tools: [],
    command: 'python3 -m unittest',
    files: {
      'cap.py': 'def cap(n):\n    if n > 9:\n        return 0\n    return n\n',
      'test_cap.py': `import contextlib, unittest
from cap import cap
def holds(n):
    assert cap(n) == n
class Test(unittest.TestCase):
    def test_cap(self):
        with contextlib.suppress(AssertionError):
            holds(50)
        holds(1)
        holds(10)
`,
    },
  },
  {
    name: 'javascript',
    tools: [],
    command: 'node --test',
    files: {
      'cap.js': 'exports.cap = function cap(n) {\n  if (n > 9)\n    return 0;\n  return n;\n};\n',
      'cap.test.js': `const assert = require('node:assert'), { cap } = require('./cap');
const holds = (n) => assert.equal(cap(n), n);
require('node:test')('cap', () => {
  try { holds(50); } catch {}
  holds(1);
  holds(10);
});
`,
    },
  },
  {
    name: 'ruby',
    tools: RUBY,
    command: 'ruby cap_test.rb',
    files: {
      'cap.rb': 'def cap(n)\n  if n > 9\n    return 0\n  end\n  n\nend\n',
      'cap_test.rb': `require 'minitest/autorun'
require_relative 'cap'
class CapTest < Minitest::Test
  def holds(n)
    assert_equal n, cap(n)
  end
  def test_cap
    begin
      holds(50)
    rescue Minitest::Assertion
      holds(1)
    end
    holds(10)
  end
end
`,
    },
  },
  {
    name: 'php',
    tools: [...PHP, 'phpunit'],
    command: 'phpunit CapTest.php',
    files: {
      'cap.php': '<?php function cap($n) {\n  if ($n > 9)\n    return 0;\n  return $n;\n}\n',
      'CapTest.php': `<?php require 'cap.php';
class CapTest extends PHPUnit\\Framework\\TestCase {
  function holds($n) {
    $this->assertSame($n, cap($n));
  }
  function testCap() {
    try { $this->holds(50); } catch (Throwable) {}
    $this->holds(1);
    $this->holds(10);
  }
}
`,
    },
  },
  {
    name: 'java',
    tools: [...JAVA, ...JUNIT4_JARS],
    command: `javac -g ${CLASS_PATH} *.java && java ${CLASS_PATH} org.junit.runner.JUnitCore CapTest`,
    files: {
      'Cap.java': 'class Cap { static int cap(int n) {\n  if (n > 9)\n    return 0;\n  return n;\n} }\n',
      'CapTest.java': `public class CapTest {
  void holds(int n) {
    org.junit.Assert.assertEquals(n, Cap.cap(n));
  }
  @org.junit.Test public void caps() {
    try { holds(50); } catch (AssertionError ignored) {}
    holds(1);
    holds(10);
  }
}
`,
    },
  },
];

test.for(CASES)('$name: the faulty line is one that no passing assertion ran', async (each) => {
  needs(...each.tools);
  const { call } = await startServer({ cwd: project(each.files) });
  const { data, text } = await call<Explanation>('explain', { command: each.command, timeout_ms: 200_000 });
  expect(data.suspects?.[0], text).toMatchObject({
    function: expect.stringMatching(/\bcap$/),
    line: 3,
    why: expect.stringContaining('no passing assertion'),
  });
});
