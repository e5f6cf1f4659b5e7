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

/** What containment needs to know from an operating system. It sends no signal, and never blocks on a program. */
export interface ProcessTable {
  /** Changes at every boot. Empty where start times are wall-clock times, which no later boot repeats. */
  bootId(): string;
  /** Where there is no `bootId`, names this machine for as long as it runs, whatever its host name becomes. */
  bootSession(): Promise<string | undefined>;
  /** Tells apart the containers of one host, whose pids mean different processes. */
  pidNamespace(): string;
  /** Cheap, and false only for a dead process. On macOS a zombie counts as alive. */
  isAlive(pid: number): boolean;
  /** Undefined for a dead process or a zombie. Like all that follows, it rejects when it cannot tell. */
  lookup(pid: number): Promise<ProcessInfo | undefined>;
  /** The processes that started at `since` or later. */
  list(marks: Marks, since: number): Promise<Listed[]>;
  programOf(pid: number): Promise<Program | undefined>;
  listeningPorts(pid: number): Promise<Listener[]>;
}
