// What a recorder inside the program is asked for, and what it writes. See docs/explain.md.
import type { Place } from './breakpoints.js';
import type { TestEvent, TestFailure } from './test-events.js';

/** Holds the path of a JSON file with the `RecordingRequest`. */
export const RECORDING_VARIABLE = 'BREAKWATER_RECORDING';

/** Up to this many lines of one process are recorded whole. Later calls are sampled. */
export const RECORDING_STEPS = 1_000_000;
/** For all the files of one debug session. */
export const RECORDING_BYTES = 256 * 1024 * 1024;
/** While sampling: the calls kept of each function for each line of the test, and the lines kept of each call. */
export const SAMPLED_CALLS = 20;
export const SAMPLED_LINES = 500;

/**
 * What is recorded step by step, where a process has a test runner. Without one, the whole process is.
 *
 * - `none`: nothing. This is the cheap pass.
 * - `test`: this one test, with its set-up, subtests and teardown. Nothing else is watched, not even
 *   branches, and the runner is asked to stop after it where it has a way to. `subject` is that test or the
 *   subtest that is explained, with the tests around it and how it failed in the first run. The subtests beside
 *   it need not be recorded.
 * - `tests`: every test whose name has this part, until one of them has failed.
 * - `all`: the whole process, for a failure outside any test.
 */
export type Detail =
  | { kind: 'none' }
  | {
      kind: 'test';
      test: string;
      file?: string;
      subject?: { test: string; parents: string[]; failure?: TestFailure };
    }
  | { kind: 'tests'; part: string }
  | { kind: 'all' };

/** What the server asks of the worker for one run. */
export interface RecordingOrder {
  folder: string;
  detail: Detail;
  /** The room that is left of `RECORDING_BYTES`. */
  bytes: number;
  /** Where to write the project's `UncommittedChanges`, as JSON. */
  changesFile?: string;
}

/** By absolute path: ranges of lines, or `new` for a file that git does not know. */
export type UncommittedChanges = Record<string, [first: number, last: number][] | 'new'>;

export interface RecordingRequest {
  /** Each process, or thread with a heap of its own, appends its events to a new `*.jsonl` file here. */
  folder: string;
  /** The project's code is what lies under these folders, but for installed dependencies. */
  roots: string[];
  detail: Detail;
  limits: {
    steps: number;
    /** For the folder. Past it, only `test`, `failure`, `limit`, `note` and `end` events are written. */
    bytes: number;
    sampledCalls: number;
    sampledLines: number;
    valueChars: number;
  };
}

/** The text of a value at that moment. An object that can change also has an id, unique in its file. */
export type RecordedValue = string | [text: string, object: number];

/** One statement, by its first line. For a compound statement, only its header. */
export interface RecordedStatement {
  line: number;
  /** Its last line, if that is another. */
  end?: number;
  /** The variables and access paths that it reads, as written: `qty`, `self.items`, `rates[key]`. */
  reads?: string[];
  /** For an `if` or `while` whose body starts on a later line: the first and last line of that body. */
  body?: [first: number, last: number];
}

export interface RecordedFunction {
  /** As a function breakpoint takes it: `total`, `Cart.total`. One without a name is `<lambda>` or `<anonymous>`. */
  name: string;
  file: string;
  /** The line of its `def` or `function`, and its last. */
  line: number;
  end: number;
  /** For one without a name, to tell it from others on its line. */
  column?: number;
  /** The top level of the main script, or of a module that is being imported. A class body outside any function counts as `import`. */
  kind?: 'main' | 'import';
  /** It is in a file of tests, fixtures or their helpers. */
  test?: boolean;
  /** The argument that holds the object whose method this is: `self`, `this`. */
  receiver?: string;
}

/** A moment that a live run can find: the nth hit of a breakpoint, counted from the mark before. */
export interface Mark {
  place: Place;
  condition?: string;
  hit: number;
}

/** One line of a file, as JSON. Functions, branches, calls and objects are numbered from 1 in each file. */
export type RecordedEvent =
  /** The first line. `at` is the time in milliseconds since 1970, which places a child process within a test. */
  | ['process', { version: 1; pid: number; parent: number; at: number; command: string }]
  /** A test runner is in charge. With `covers`, only `ran` gives branches, one for each function that was called. */
  | ['runner', { name: string; version?: string; covers?: 'calls' }]
  /** With its time, and for `checked` while steps are recorded, after the steps that led to it. */
  | ['test', TestEvent, at: number]
  /** An assertion ended with an exception, which the test may yet catch. Like a `test` event, it follows a `ran`. */
  | ['checkThrew']
  /** An exception that nothing caught, or an error outside any test, such as one in loading a test file. */
  | ['failure', TestFailure]
  /** Comes before the first use of its id. */
  | ['function', id: number, RecordedFunction]
  /** Comes before the function's first `call`. Those of nested functions are left out. */
  | ['statements', fn: number, RecordedStatement[]]
  /** Line `to` ran right after line `from` in one call. `from` is 0 at the call's start, and `to` is 0 at its end. */
  | ['branch', id: number, fn: number, from: number, to: number]
  /**
   * The branches taken since the last `ran`, but not by imports. It comes before each `test` event, so that it
   * tells what each test and each check ran. Code that is recorded step by step need not be in it.
   */
  | ['ran', branches: number[]]
  /**
   * `parent` is the nearest recorded caller, or what scheduled it, or 0. A generator or coroutine is one call. `late`
   * says that the parent has gone on since it scheduled the call, so its present line did not make it.
   */
  | ['call', call: number, fn: number, parent: number, arguments: Record<string, RecordedValue>, late?: true]
  /** A statement, or a loop's header, begins to run. The call's events up to its next line belong to this one. */
  | [call: number, line: number]
  /** The latest pass of this line goes on after other lines, as a `return` does after a `finally`. */
  | ['resume', call: number, line: number]
  /** A variable of this call got a value. */
  | ['set', call: number, name: string, RecordedValue]
  /**
   * The line stored into an object. `path` is the target as written, and `key` is `.name`, or `[` and the
   * key's text and `]`. With an empty `key`, `path` is the object, which a library call changed (`items.sort()`).
   * A variable of a module or an enclosing call has its scope's id for `object`, and its name for `key` and `path`.
   */
  | ['write', call: number, path: string, object: number, key: string, RecordedValue]
  /**
   * What one of the statement's `reads` held, unless this call last saw the same there. `object` and `key` are
   * those that a `write` to it would have, or 0 and empty for a local variable, whose object may have changed.
   * An empty value takes back the last one: the path leads nowhere now, or to what cannot be read.
   */
  | ['read', call: number, path: string, object: number, key: string, RecordedValue]
  /** An exception, as `Type: message`, reached this call's current line. The call may yet handle it. */
  | ['raise', call: number, exception: string]
  | ['yield', call: number, RecordedValue]
  /** The value is empty where there was none, or none could be read. */
  | ['return', call: number, RecordedValue]
  | ['throw', call: number, exception: string]
  /** The call is under way at a failed check, past which nothing is recorded. */
  | ['unfinished', call: number]
  /** While sampling, this call made so many calls of `fn` that were left out; with `fn` 0, ran so many lines. A count of 0 is unknown. */
  | ['skipped', call: number, fn: number, count: number]
  /** Calls before this were left out uncounted, so a live run counts the later ones from here. */
  | ['mark', Mark]
  /** From here on calls are sampled (`steps`), or no step is recorded (`bytes`), or no further test (`time`). */
  | ['limit', 'steps' | 'bytes' | 'time']
  /** Something that the caller must know: a file, a thread or a runner could not be recorded, and why. */
  | ['note', text: string]
  /** The process is ending, and nothing is missing before this. */
  | ['end'];
