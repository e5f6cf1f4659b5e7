import { execFileSync } from 'node:child_process';

/** The e2e tests drive the bundles that users run, so they are built first. */
export default function setup() {
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts'], { stdio: 'inherit' });
}
