// Delve is faster on one processor. It hands every ptrace call from one of its threads to another, and a pass of a
// breakpoint takes dozens; on a single processor that wakes no other, which halves the cost of a pass.
import { readFileSync } from 'node:fs';
import { statFields } from '../../containment/platforms/procfs.js';
import { platform } from '../../platform/index.js';
import { ignore } from '../../support/async.js';
import type { Host, SpawnSpec } from '../language.js';
import { findExecutable, type Lookup } from '../shared/executables.js';

/** Of /proc/PID/stat, counted from the field after the name. */
const POLICY_FIELD = 38;

export class CpuAffinity {
  private constructor(
    private readonly taskset: string,
    /** The processors that we may use, as `taskset -c` takes them. */
    private readonly allowed: string,
    private readonly chosen: string,
    private readonly lookup: Lookup,
    private readonly host: Host,
  ) {}

  /** Undefined where there is no `taskset`, or only one processor anyway. */
  static find(lookup: Lookup, host: Host): CpuAffinity | undefined {
    const taskset = platform.hasProcfs ? findExecutable('taskset', lookup) : undefined;
    if (!taskset) return undefined;
    const allowed = /^Cpus_allowed_list:\s*(\S+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '';
    const processors = allowed.split(',').flatMap((range) => {
      const [first = 0, last = first] = range.split('-').map(Number);
      return Array.from({ length: last - first + 1 }, (_, index) => first + index);
    });
    // By pid, so that several debug sessions spread out.
    const chosen = String(processors[process.pid % processors.length]);
    return processors.length > 1 ? new CpuAffinity(taskset, allowed, chosen, lookup, host) : undefined;
  }

  /** For a Delve that runs already. Its program keeps its own processors. */
  async pin(pid: number): Promise<void> {
    await this.#works(this.taskset, ['-a', '-p', '-c', this.chosen, String(pid)]);
  }

  /**
   * Delve 1.27 looks once whether its new program has stopped, and if not it sleeps for 200 ms. On one processor, and
   * under the batch policy, the program gets there first. Undefined unless both can be set and undone here.
   */
  async fromStart(): Promise<PinnedStart | undefined> {
    const chrt = findExecutable('chrt', this.lookup);
    const policy = statFields(readFileSync('/proc/self/stat', 'utf8'))[POLICY_FIELD];
    if (!chrt || policy !== '0') return undefined;
    const { taskset, allowed } = this;
    const prefix = ['-c', this.chosen, chrt, '-b', '0'];
    if (!(await this.#works(taskset, [...prefix, chrt, '-o', '0', taskset, '-c', allowed, taskset, '-V'])))
      return undefined;
    return {
      wrap: (spec) => ({ ...spec, file: taskset, args: [...prefix, spec.file, ...spec.args] }),
      release: async (pid) => {
        const undone = await Promise.all([
          this.#works(taskset, ['-p', '-c', allowed, String(pid)]),
          this.#works(chrt, ['-o', '-p', '0', String(pid)]),
        ]);
        if (undone.includes(false))
          this.host.note('The program may be confined to one processor. Restart if that matters.');
      },
    };
  }

  async #works(file: string, args: string[]): Promise<boolean> {
    const { cwd, env } = this.lookup;
    return (await this.host.run({ file, args, cwd, env }).catch(ignore))?.code === 0;
  }
}

export interface PinnedStart {
  wrap(delve: SpawnSpec): SpawnSpec;
  /** The program inherits Delve's affinity, and must be rid of it before its first instruction. */
  release: (program: number) => Promise<void>;
}
