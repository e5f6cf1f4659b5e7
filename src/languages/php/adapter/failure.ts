// Asks runtime/Failure.php for what Xdebug does not tell of a failure.
import { readFileSync } from 'node:fs';
import type { DriverException, DriverStop } from '../../driver.js';
import { childrenOf, nameOf, nodesIn, parser, type Node } from '../syntax.js';
import { phpString, type Variables } from './variables.js';

type Details = Pick<DriverException, 'expected' | 'actual' | 'causes'>;
type RunningTest = Pick<DriverStop, 'test' | 'testOutput'>;

export async function runningTest(variables: Variables): Promise<RunningTest> {
  return JSON.parse(await variables.call('\\Breakwater\\Failure::runningTest()')) as RunningTest;
}

export async function detailsOf(
  { type, file, line }: { type: string; file: string; line: number },
  variables: Variables,
  isLibrary: (file: string) => boolean,
): Promise<Details> {
  const passed = passedToNew(parser.parseCode(readFileSync(file, 'utf8'), file) as unknown as Node, line);
  const code = `\\Breakwater\\Failure::details(${phpString(type)}, get_defined_vars(), [${passed.join(', ')}])`;
  const { causes = [], ...sides } = JSON.parse(await variables.call(code)) as Details;
  for (const frame of causes.flatMap(({ frames }) => frames ?? []))
    frame.library = isLibrary(frame.file ?? '');
  return causes.length > 0 ? { ...sides, causes } : sides;
}

/** The variables that a `throw new` on this line passes, as the entries of a PHP array. */
function passedToNew(node: Node, line: number): string[] {
  const [created] = node.kind === 'throw' ? nodesIn(node.what) : [];
  if (created?.kind !== 'new' || line < node.loc.start.line || line > created.loc.end.line)
    return childrenOf(node).flatMap((child) => passedToNew(child, line));
  return nodesIn(created.arguments).flatMap((argument, position) => {
    const named = argument.kind === 'namedargument';
    const [value] = named ? nodesIn(argument.value) : [argument];
    if (value?.kind !== 'variable') return [];
    return `${named ? phpString(nameOf(argument)) : position} => ${phpString(nameOf(value))}`;
  });
}
