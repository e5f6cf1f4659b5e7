// Finding Go and Delve, and building Delve where none fits.
import path from 'node:path';
import { platform } from '../../platform/index.js';
import { isKind, missingTool } from '../../protocol/errors.js';
import type { Environment } from '../../protocol/messages.js';
import type { Host, SpawnSpec } from '../language.js';
import { findExecutable, isExecutable, type Lookup } from '../shared/executables.js';
import { provision } from '../shared/provision.js';
import type { Versions } from './delve/api.js';
import { DELVE_PACKAGE, INSTALL_DELVE, installGo } from './install-hint.js';

/** Newest first: each Delve works with the last few releases of Go only. */
const DELVE_FOR_GO = [
  { minor: 25, version: 'v1.27.2' },
  { minor: 24, version: 'v1.26.2' },
  { minor: 22, version: 'v1.25.2' },
];
const NEWEST_DELVE_MINOR = 27;
/** The first that listens on a Unix socket. */
const OLDEST_DELVE = '1.22.1';
export const BUILD_TIMEOUT_MS = 900_000;

interface Go {
  file: string;
  release: string;
  minor: number;
  /** Each Delve that `go install` has put in place. */
  installed: string[];
}

/** Go's tools start a telemetry process that outlives them, unless they take themselves for its children. */
export function withoutTelemetry(env: Environment): Environment {
  return { ...env, GO_TELEMETRY_CHILD: '2' };
}

/** What to say of a Delve that is not known to work, either with Breakwater or with this program. */
export function versionNote({
  DelveVersion,
  TargetGoVersion,
  MinSupportedVersionOfGo,
  MaxSupportedVersionOfGo,
}: Versions): string | undefined {
  const version = /^Version: (\S+)/m.exec(DelveVersion)?.[1] ?? DelveVersion;
  const go = minorOf(TargetGoVersion);
  if (go > 0 && (go < minorOf(MinSupportedVersionOfGo) || go > minorOf(MaxSupportedVersionOfGo))) {
    return `Delve ${version} does not support Go 1.${go}, which built this program, so stops and values may be wrong. Name a Delve of that time in adapter_options.dlv.`;
  }
  if (version.startsWith('1.') && minorOf(version) <= NEWEST_DELVE_MINOR) return undefined;
  return `Breakwater was not tested with Delve ${version}. If stops or values look wrong, use Delve 1.${NEWEST_DELVE_MINOR}.`;
}

export function findGo(name: string, lookup: Lookup): string {
  const go = findExecutable(name, lookup);
  if (go) return go;
  throw missingTool(`${name} was not found. Install Go (${installGo()}), or add its folder to PATH.`);
}

/** A Delve that fits the installed Go: the user's own if possible, else one built into the cache. */
export async function findDelve(chosen: string | undefined, lookup: Lookup, host: Host): Promise<string> {
  if (chosen !== undefined) {
    const file = findExecutable(chosen, lookup);
    if (file) return file;
    throw missingTool(`adapter_options.dlv names ${chosen}, which is no executable.`);
  }
  // Outside the project, whose go.mod and flags have no say in this.
  const env = withoutTelemetry({ ...lookup.env, GOFLAGS: '', GOOS: '', GOARCH: '' });
  const spec = { cwd: host.scratch, env };
  const go = await describeGo(findExecutable('go', lookup), spec, host);
  const pinned = DELVE_FOR_GO.find((row) => (go?.minor ?? 0) >= row.minor)?.version;
  // Delve 1.N is the first to support Go 1.N. For a Go newer than our pin, the pin is the best there is.
  const wanted = Math.min(go?.minor ?? 0, NEWEST_DELVE_MINOR);

  let problem = 'Delve (dlv) was not found';
  let fallback: string | undefined;
  for (const file of new Set([findExecutable('dlv', lookup), ...(go?.installed ?? [])])) {
    if (file === undefined) continue;
    const { stdout } = await host.run({ ...spec, file, args: ['version'] });
    const version = /^Version: (\S+)/m.exec(stdout)?.[1];
    // One that does not say may be a wrapper of the user's own.
    if (version === undefined) return file;
    const starts = version.localeCompare(OLDEST_DELVE, 'en', { numeric: true }) >= 0;
    if (starts && minorOf(version) >= wanted) return file;
    if (starts) fallback ??= file;
    problem = `${file} is Delve ${version}, which is too old`;
  }

  try {
    if (!go)
      throw missingTool(`${problem}, and Go is needed to build one. Run: ${installGo()} && ${INSTALL_DELVE}`);
    if (!pinned)
      throw missingTool(`${problem}, and ${go.release} is too old to build one. Install Go 1.22 or later.`);
    return await buildDelve({ ...spec, file: go.file }, pinned, go.minor, problem, host);
  } catch (error) {
    if (fallback !== undefined && isKind(error, 'toolchain')) return fallback;
    throw error;
  }
}

/** Of `go1.26.8`, `v1.27.2` or `1.20.0`. */
function minorOf(version: string): number {
  return Number(/1\.(\d+)/.exec(version)?.[1] ?? 0);
}

async function describeGo(file: string | undefined, lookup: Lookup, host: Host): Promise<Go | undefined> {
  if (file === undefined) return undefined;
  const { stdout } = await host.run({ ...lookup, file, args: ['env', 'GOVERSION', 'GOBIN', 'GOPATH'] });
  const [release = '', gobin = '', gopath = ''] = stdout.split(/\r?\n/);
  const installed = [gobin, ...gopath.split(path.delimiter).map((folder) => path.join(folder, 'bin'))]
    .map((folder) => path.join(folder, platform.executableName('dlv')))
    .filter((dlv) => path.isAbsolute(dlv) && isExecutable(dlv));
  return { file, release: release || 'this Go', minor: minorOf(release), installed };
}

async function buildDelve(
  go: Omit<SpawnSpec, 'args'>,
  version: string,
  goMinor: number,
  problem: string,
  host: Host,
): Promise<string> {
  const folder = await provision(
    host.settings.cacheDir,
    `delve-${version}-go1.${goMinor}`,
    async (staging) => {
      if (host.settings.privacy) {
        throw missingTool(`${problem}, and BREAKWATER_PRIVACY forbids downloads. Run: ${INSTALL_DELVE}`);
      }
      host.progress(`building Delve ${version}, which happens only once and may take a few minutes`);
      const env = { ...go.env, GOBIN: staging, CGO_ENABLED: '0' };
      const args = ['install', `${DELVE_PACKAGE}@${version}`];
      const built = await host.run({ ...go, env, args }, BUILD_TIMEOUT_MS);
      if (built.code === 0) return;
      const cause = built.stderr.trim().split('\n').slice(-5).join('\n');
      throw missingTool(`${problem}, and building one failed:\n${cause}\nRun: ${INSTALL_DELVE}`);
    },
  );
  return path.join(folder, platform.executableName('dlv'));
}
