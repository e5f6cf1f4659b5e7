import { installCommand } from '../shared/install-hint.js';

export const DELVE_PACKAGE = 'github.com/go-delve/delve/cmd/dlv';
export const INSTALL_DELVE = `go install ${DELVE_PACKAGE}@latest`;

export function installGo(): string {
  return installCommand({ apt: 'golang-go', dnf: 'golang', brew: 'go' });
}
