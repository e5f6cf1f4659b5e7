import { badInput, missingTool } from '../../protocol/errors.js';
import type { Invocation } from '../language.js';
import { commandName, findExecutable } from '../shared/executables.js';
import { installCommand, type Packages } from '../shared/install-hint.js';

export type Tool = 'java' | 'maven' | 'gradle';

const TOOLS = new Map<string, Tool>([
  ['java', 'java'],
  ['mvn', 'maven'],
  ['mvnw', 'maven'],
  ['gradle', 'gradle'],
  ['gradlew', 'gradle'],
]);

const PACKAGES: Record<Tool, Packages> = {
  java: {
    apt: 'default-jdk-headless',
    dnf: 'java-latest-openjdk-devel',
    brew: 'openjdk',
    winget: 'Microsoft.OpenJDK.21',
  },
  maven: { apt: 'maven', dnf: 'maven', brew: 'maven' },
  gradle: { apt: 'gradle', dnf: 'gradle', brew: 'gradle' },
};

export function toolOf(program: string): Tool | undefined {
  return TOOLS.get(commandName(program));
}

export function jdkInstallCommand(): string {
  return installCommand(PACKAGES.java);
}

/** The command's own executable. */
export function executableOf(invocation: Invocation): string {
  const [program] = invocation.argv;
  const found = findExecutable(program, invocation);
  if (found) return found;
  const tool = toolOf(program);
  if (tool && program === commandName(program) && !program.endsWith('w')) {
    throw missingTool(`${program} is not on PATH. Install it: ${installCommand(PACKAGES[tool])}`);
  }
  throw badInput(`There is no executable ${program} in ${invocation.cwd}. Check its path, its mode and cwd.`);
}
