// `${file}` and its kin: in an editor, parts of the path of the file that is open.
import path from 'node:path';

export const FILE_VARIABLES = new Map<string, (file: string, workspace: string) => string>([
  ['file', (file) => file],
  ['fileBasename', (file) => path.basename(file)],
  ['fileBasenameNoExtension', (file) => path.parse(file).name],
  ['fileExtname', (file) => path.extname(file)],
  ['fileDirname', (file) => path.dirname(file)],
  ['fileDirnameBasename', (file) => path.basename(path.dirname(file))],
  ['fileWorkspaceFolder', (_file, workspace) => workspace],
  ['fileWorkspaceFolderBasename', (_file, workspace) => path.basename(workspace)],
  ['relativeFile', (file, workspace) => path.relative(workspace, file)],
  ['relativeFileDirname', (file, workspace) => path.relative(workspace, path.dirname(file)) || '.'],
]);
