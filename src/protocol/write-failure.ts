import { missingTool } from './errors.js';

const CAUSES: Record<string, string> = {
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'it is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  ENOTDIR: 'a part of its path is not a folder',
  EEXIST: 'a file is in its place',
};

/** For the system's refusal to write in one of our folders, an error that names it and the remedy. Others are returned as they are. */
export function explainWriteFailure(
  error: unknown,
  folder: string,
  variable: 'BREAKWATER_HOME' | 'TMPDIR',
): unknown {
  const { code = '', syscall } = error instanceof Error ? (error as NodeJS.ErrnoException) : {};
  const cause = code === 'ENOENT' && syscall === 'mkdir' ? 'it cannot be made' : CAUSES[code];
  if (cause === undefined || syscall?.startsWith('spawn')) return error;
  return missingTool(
    `Breakwater cannot write in ${folder}: ${cause} (${code}). Fix that, or start the server with ${variable} set to a writable folder with free space.`,
  );
}
