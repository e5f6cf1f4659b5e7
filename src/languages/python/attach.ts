import { badInput, unsupported } from '../../protocol/errors.js';
import type { AttachPlan, Host } from '../language.js';
import { attachByPid } from './attach-pid.js';
import { attachByPort } from './attach-port.js';

export function attach(plan: AttachPlan, host: Host): Promise<void> {
  if (plan.core !== undefined) {
    throw unsupported(
      'The Python debugger cannot read a core file. Attach with language "native" for its C frames.',
    );
  }
  if (plan.port !== undefined) return attachByPort(plan, plan.port, host);
  if (plan.pid !== undefined) return attachByPid(plan, plan.pid, host);
  throw badInput('Give the pid or the port to attach to.');
}
