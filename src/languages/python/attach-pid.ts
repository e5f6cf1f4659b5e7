import { unsupported } from '../../protocol/errors.js';
import type { AttachPlan, Host } from '../language.js';

export function attachByPid(_plan: AttachPlan, _pid: number, _host: Host): Promise<void> {
  throw unsupported('Start the program with debugpy --listen, and attach by port.');
}
