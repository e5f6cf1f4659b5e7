/** What a process inherits, and what gives it away after it has lost its parent and its OS session. */
export interface Marks {
  /** An environment variable's name, not its value, so that the marks of nested debuggers add up. */
  variable: string;
  /** A soft value of the file-locks limit, which Linux ignores. It survives `env -i` and a rewritten title. */
  limit?: number;
}

/** A pid names a process only together with its start time, because pids are recycled. */
export interface Identity {
  pid: number;
  /** A whole number in the platform's own unit, so that the processes of one boot can be ordered. */
  start: string;
}

/** A living process. Zombies are never listed. */
export interface ProcessInfo extends Identity {
  parent: number;
  /** The OS session, or on macOS the process group, which lies within one. Absent on Windows. */
  session?: number;
}

export interface Listed extends ProcessInfo {
  /** It carries one of the marks that were asked for. */
  marked: boolean;
}

export interface Program {
  executable?: string;
  argv: string[];
}

export interface Listener {
  host: string;
  port: number;
}

/** What containment needs to know from an operating system. None of it sends a signal. */
export interface ProcessTable {
  /** Changes at every boot. Empty where start times are wall-clock times, which no later boot repeats. */
  bootId(): string;
  /** Tells apart the containers of one host, whose pids mean different processes. */
  pidNamespace(): string;
  isAlive(pid: number): boolean;
  lookup(pid: number): ProcessInfo | undefined;
  /** The processes that started at `since` or later. Rejects when the table cannot be read. */
  list(marks: Marks, since: number): Promise<Listed[]>;
  programOf(pid: number): Program | undefined;
  listeningPorts(pid: number): Listener[];
}
