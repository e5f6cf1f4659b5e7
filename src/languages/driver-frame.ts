/** Valid until the program next moves. */
export interface DriverFrame {
  id: number;
  thread: number;
  function: string;
  /** Absolute and local where there is a file; else a label such as `node:fs` or `<string>`. */
  file?: string;
  line?: number;
  library: boolean;
  /** For `source`, when the text is in no local file. */
  sourceReference?: number;
  /** The instruction pointer. */
  address?: string;
}
