// The part of Delve's JSON-RPC API (version 2) that is used here. The odd mix of letter cases is Delve's.

/** Go's `reflect.Kind`, where it matters. The kinds between `bool` and `complex64` are numbers. */
export const Kind = {
  invalid: 0,
  bool: 1,

  complex64: 15,
  complex128: 16,
  array: 17,
  chan: 18,
  func: 19,
  interface: 20,
  map: 21,
  pointer: 22,
  slice: 23,
  string: 24,
  struct: 25,
  unsafePointer: 26,
} as const;

export const Flag = { shadowed: 2, result: 16, inRegisters: 32 } as const;

export interface Value {
  name: string;
  addr: number;
  /** Only the address was loaded. */
  onlyAddr: boolean;
  type: string;
  flags: number;
  kind: number;
  value: string;
  /** In base64, for a string that is not UTF-8. */
  StringValueBytes?: string | null;
  len: number;
  cap: number;
  /** A map's keys and values alternate. */
  children: Value[] | null;
  /** Where the elements or bytes are. */
  base: number;
  unreadable: string;
  DeclLine: number;
}

export interface LoadConfig {
  FollowPointers: boolean;
  MaxVariableRecurse: number;
  MaxStringLen: number;
  MaxArrayValues: number;
  MaxStructFields: number;
}

/** About as much as one line shows. */
export const ONE_LINE: LoadConfig = {
  FollowPointers: true,
  MaxVariableRecurse: 1,
  MaxStringLen: 200,
  MaxArrayValues: 24,
  MaxStructFields: -1,
};

export interface Scope {
  GoroutineID: number;
  Frame: number;
}

/** The thread that stopped, whether or not it runs a goroutine. */
export const CURRENT = -1;
export const CURRENT_SCOPE: Scope = { GoroutineID: CURRENT, Frame: 0 };

/**
 * Delve 1.27 cannot read an interface that is in registers, as arguments are on entry to a function, until it has read
 * one in memory at the same stop. Every program has this one.
 */
export const INTERFACE_IN_MEMORY = 'runtime.divideError';

export interface Location {
  pc: number;
  pcs?: number[];
  file: string;
  line: number;
  function?: { name: string; optimized: boolean };
}

export interface StackFrame extends Location {
  /** From the stack's base, so it outlasts the stack's growth. Deeper frames have smaller ones. */
  FrameOffset: number;
}

/** What Delve reads at each hit, and sends with the stop. */
export interface Capture {
  variables: string[];
  stacktrace: number;
  LoadArgs: LoadConfig | null;
}

export interface Breakpoint extends Partial<Capture> {
  id: number;
  name?: string;
  addr: number;
}

export interface Thread extends Location {
  id: number;
  goroutineID: number;
  breakPoint?: Breakpoint;
  breakPointInfo?: { stacktrace?: StackFrame[]; variables?: Value[]; arguments?: Value[] };
  ReturnValues: Value[] | null;
  CallReturn: boolean;
}

export interface Goroutine {
  id: number;
  userCurrentLoc: Location;
  goStatementLoc: Location;

  status: number;
  waitReason: number;
}

export interface State {
  Running: boolean;
  currentThread?: Thread;
  currentGoroutine?: Goroutine;
  Threads: Thread[] | null;
  NextInProgress: boolean;
  WatchOutOfScope: Breakpoint[] | null;
  exited: boolean;
  /** Negative for a signal. */
  exitStatus: number;
}

export interface Command {
  name:
    | 'continue'
    | 'next'
    | 'step'
    | 'stepOut'
    | 'stepInstruction'
    | 'call'
    | 'halt'
    | 'switchGoroutine'
    | 'switchThread';
  goroutineID?: number;
  threadID?: number;
  expr?: string;
  ReturnInfoLoadConfig?: LoadConfig;
}

export interface Instruction {
  Loc: Location;
  Text: string;
}

export interface Versions {
  DelveVersion: string;
  /** The compiler that built the program. */
  TargetGoVersion: string;
  MinSupportedVersionOfGo: string;
  MaxSupportedVersionOfGo: string;
}

type None = Record<string, never>;

/** Each method's parameters and result. Go sends an empty list as null. */
export interface Methods {
  SetApiVersion: [{ APIVersion: 2 }, None];
  GetVersion: [None, Versions];
  ProcessPid: [None, { Pid: number }];
  IsMulticlient: [None, { IsMulticlient: boolean }];
  Detach: [{ Kill: boolean }, None];
  State: [{ NonBlocking: boolean }, { State: State }];
  Command: [Command, { State: State }];
  CancelNext: [None, None];
  ListBreakpoints: [None, { Breakpoints: Breakpoint[] | null }];
  CreateBreakpoint: [{ Breakpoint: Capture & { addr: number } }, { Breakpoint: Breakpoint }];
  CreateWatchpoint: [{ Scope: Scope; Expr: string; Type: number }, Breakpoint];

  ClearBreakpoint: [{ Id: number }, None];
  FindLocation: [{ Scope: Scope; Loc: string }, { Locations: Location[] | null }];
  ListSources: [{ Filter: string }, { Sources: string[] | null }];
  ListFunctions: [{ Filter: string }, { Funcs: string[] | null }];
  ListGoroutines: [
    { Start: number; Count: number; Filters: { Kind: number }[] },
    { Goroutines: Goroutine[] | null; Nextg: number },
  ];
  Stacktrace: [{ Id: number; Depth: number }, { Locations: StackFrame[] | null }];
  ListFunctionArgs: [{ Scope: Scope; Cfg: LoadConfig }, { Args: Value[] | null }];
  ListLocalVars: [{ Scope: Scope; Cfg: LoadConfig }, { Variables: Value[] | null }];
  ListPackageVars: [{ Filter: string; Cfg: LoadConfig }, { Variables: Value[] | null }];
  Eval: [{ Scope: Scope; Expr: string; Cfg: LoadConfig }, { Variable: Value }];
  Set: [{ Scope: Scope; Symbol: string; Value: string }, None];
  ExamineMemory: [{ Address: number; Length: number }, { Mem: string }];
  Disassemble: [
    { Scope: Scope; StartPC: number; EndPC: number; Flavour: number },
    { Disassemble: Instruction[] | null },
  ];
}

/** For Delve's filters, which are regular expressions. */
export function quoteRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export function hex(address: number): string {
  return `0x${address.toString(16)}`;
}
