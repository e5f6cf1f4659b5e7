// Counts at breakpoints, against those of a copy of the package that counts for itself, with no tracing.
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { serverEnv } from '../../support/environment.js';
import { needs } from '../../support/needs.js';
import { installed, py, pythonOf, pythonProject } from './support.js';

const FILE = 'sqlparse/engine/grouping.py';

const MAIN = py`
  import sqlparse
  for n in range(3):
      query = f"select a.x, count(*) as c, case when y > {n} then 1 else 0 end from t a where z in (1, 2) order by 1 desc;"
      sqlparse.format(query * n + "-- note", reindent=True)
`;

/** Puts a counter before each statement of a function's body that runs once each time it is reached. */
const COUNT = py`
  import ast, builtins, json, runpy, sys
  from importlib.machinery import SourceFileLoader

  counts = {}
  class Count(ast.NodeTransformer):
      def visit(self, node):
          self.generic_visit(node)
          is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
          if not isinstance(node, (ast.Assign, ast.AugAssign, ast.Expr, ast.If, ast.Return, ast.Continue)) or is_docstring:
              return node
          counts[node.lineno] = 0
          return [ast.parse(f"COUNTS[{node.lineno}] += 1").body[0], node]

  def get_code(loader, name, original=SourceFileLoader.get_code):
      if not loader.path.endswith(sys.argv[1]):
          return original(loader, name)
      return compile(Count().visit(ast.parse(loader.get_data(loader.path))), loader.path, "exec")

  builtins.COUNTS, SourceFileLoader.get_code = counts, get_code
  runpy.run_path("main.py")
  print(json.dumps(counts))
`;

test.for([11, 14])(
  "every statement of sqlparse's grouping counts the same, on Python 3.%i",
  async (minor) => {
    const python = pythonOf(minor);
    needs(python);
    const { launch, call, cwd } = await pythonProject({ 'main.py': MAIN, 'count.py': COUNT });
    cpSync(installed('sqlparse'), path.join(cwd, 'sqlparse'), { recursive: true });
    const printed = execFileSync(python, ['count.py', FILE], { cwd, env: serverEnv(), encoding: 'utf8' });
    const counts: Record<string, number> = JSON.parse(printed);
    expect(Object.values(counts).filter((count) => count > 1).length).toBeGreaterThan(100);

    const lines = Object.keys(counts);
    const breakpoints = lines.map((line) => ({ file: FILE, line: Number(line), record: ['0'], hit: '1' }));
    await launch(`${python} main.py`, { breakpoints });
    const listed = await call<{ breakpoints: { hits: number }[] }>('breakpoints');
    expect(Object.fromEntries(listed.data.breakpoints.map(({ hits }, at) => [lines[at], hits]))).toEqual(
      counts,
    );
  },
);
