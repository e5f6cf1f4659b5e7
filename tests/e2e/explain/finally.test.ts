// Java's case is among its own tests, since it must be compiled.
import { expect, test } from 'vitest';
import { needs, PHP, RUBY } from '../../support/needs.js';
import { project, startServer } from '../../support/server.js';

test.for([
  {
    command: 'python3 a.py',
    tools: [],
    source:
      'def after(n):\n    sum = n + 1\n    try:\n        return sum\n    finally:\n        n = 0\ngot = after(1)\nassert got == 3\n',
  },
  {
    command: 'node a.js',
    tools: [],
    source:
      'function after(n) {\n  const sum = n + 1;\n  try {\n    return sum;\n  } finally {\n    n = 0;\n  }\n}\nconst got = after(1);\nthrow new Error(got);\n',
  },
  {
    command: 'ruby a.rb',
    tools: RUBY,
    source:
      'def after(n)\n  sum = n + 1\n  begin\n    Integer(sum)\n  ensure\n    n = 0\n  end\nend\ngot = after(1)\nraise got.to_s\n',
  },
  {
    command: 'php a.php',
    tools: PHP,
    name: '$got',
    source:
      '<?php function after($n) {\n  $sum = $n + 1;\n  try {\n    return $sum;\n  } finally {\n    $n = 0;\n  }\n}\n$got = after(1);\nthrow new Exception($got);\n',
  },
])('$command: a result that passes a `finally` comes from the line that made it', async (each) => {
  const { command, tools, source, name = 'got' } = each;
  needs(...tools);
  const { call } = await startServer({ cwd: project({ [command.split(' ')[1]!]: source }) });
  await call('explain', { command });
  expect((await call('history', { origin: name })).text).toMatch(/:4 returned 2.*\n.*:2 set \$?sum=2/);
});
