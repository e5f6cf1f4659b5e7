// Finding Go and Delve, and building Delve where there is none.
import path from 'node:path';
import { missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import type { Host } from '../language.js';
import { findExecutable, isExecutable, type Lookup } from '../shared/executables.js';
import { provision } from '../shared/provision.js';
import { DELVE_PACKAGE, INSTALL_DELVE, installGo } from './install-hint.js';

/** Newest first: each Delve works with the last few releases of Go only. */
const DELVE_FOR_GO = [
  { minor: 25, version: 'v1.27.2' },
  { minor: 24, version: 'v1.26.2' },
  { minor: 22, version: 'v1.25.2' },
];
export const BUILD_TIMEOUT_MS = 900_000;

/** Go's tools start a telemetry process that outlives them, unless they take themselves for its children. */
export function withoutTelemetry(env: Environment): Environment {
  return { ...env, GO_TELEMETRY_CHILD: '2' };
}

export function findGo(name: string, lookup: Lookup): string {
  const go = findExecutable(name, lookup);
  if (go) return go;
  throw missingTool(`${name} was not found. Install Go (${installGo()}), or add its folder to PATH.`);
}

export async function findDelve(chosen: string | undefined, lookup: Lookup, host: Host): Promise<string> {
  const found = findExecutable(chosen ?? 'dlv', lookup);
  if (found) return found;
  if (chosen !== undefined) throw missingTool(`adapter_options.dlv names ${chosen}, which is no executable.`);

  const go = findExecutable('go', lookup);
  if (!go)
    throw missingTool(
      `Delve (dlv) was not found, nor Go to build it. Run: ${installGo()} && ${INSTALL_DELVE}`,
    );
  // Outside the project, whose go.mod and flags have no say in this.
  const spec = {
    file: go,
    cwd: host.scratch,
    env: withoutTelemetry({ ...lookup.env, GOFLAGS: '', GOOS: '', GOARCH: '' }),
  };
  const { stdout } = await host.run({ ...spec, args: ['env', 'GOVERSION', 'GOBIN', 'GOPATH'] });
  const [release = '', gobin = '', gopath = ''] = stdout.split(/\r?\n/);
  const installed = [gobin, ...gopath.split(path.delimiter).map((folder) => path.join(folder, 'bin'))]
    .map((folder) => path.join(folder, 'dlv'))
    .find((file) => path.isAbsolute(file) && isExecutable(file));
  if (installed) return installed;

  const minor = Number(/go1\.(\d+)/.exec(release)?.[1] ?? 0);
  const version = DELVE_FOR_GO.find((row) => minor >= row.minor)?.version;
  if (!version) {
    throw missingTool(
      `Delve (dlv) was not found, and ${release || 'this Go'} is too old to build it. Install Go 1.22 or later, or a dlv that fits.`,
    );
  }
  const folder = await provision(host.settings.cacheDir, `delve-${version}-go1.${minor}`, async (staging) => {
    if (host.settings.privacy) {
      throw missingTool(
        `Delve (dlv) was not found, and BREAKWATER_PRIVACY forbids downloads. Run: ${INSTALL_DELVE}`,
      );
    }
    host.progress(`building Delve ${version}, which happens only once and may take a few minutes`);
    const env = { ...spec.env, GOBIN: staging, CGO_ENABLED: '0' };
    const built = await host.run(
      { ...spec, env, args: ['install', `${DELVE_PACKAGE}@${version}`] },
      BUILD_TIMEOUT_MS,
    );
    if (built.code === 0) return;
    const cause = built.stderr.trim().split('\n').slice(-5).join('\n');
    throw missingTool(`Delve (dlv) was not found, and building it failed:\n${cause}\nRun: ${INSTALL_DELVE}`);
  });
  return path.join(folder, 'dlv');
}
