// Each package's tests are a program of their own. Those of one package are built and launched directly.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { badInput, buildFailed } from '../../../protocol/errors.js';
import type { ToolResult } from '../../language.js';
import type { GoCommand } from './parse.js';

export interface GoTool {
  cwd: string;
  run(args: string[]): Promise<ToolResult>;
}

export function testsSeveralPackages({ verb, targets }: GoCommand): boolean {
  if (verb !== 'test' || targets[0]?.endsWith('.go')) return false;
  return targets.length > 1 || targets.some((target) => /\.\.\.|^(all|work|std)$/.test(target));
}

/** Where the one package's tests run. */
export async function testFolder({ targets, buildFlags }: GoCommand, go: GoTool): Promise<string> {
  const [target = '.'] = targets;
  const local = path.resolve(go.cwd, target);
  if (local.endsWith('.go')) return path.dirname(local);
  if (/^[./]/.test(target) && existsSync(local)) return local;
  const { code, stdout, stderr } = await go.run(['list', '-e', '-f', '{{.Dir}}', ...buildFlags, target]);
  if (code !== 0) throw buildFailed(stderr.trim());
  if (stdout.trim() === '') throw badInput(`There is no package ${target}. Check the path and cwd.`);
  return stdout.trim();
}
