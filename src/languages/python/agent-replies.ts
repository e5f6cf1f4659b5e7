// What the agent answers, and what the caller is told when it cannot.

export const LATE = {
  interrupted:
    'It did not finish in time and was interrupted. The program is still paused; what the expression had changed stays changed.',
  blocked:
    'It did not finish in time, and waits in native code. Values can still be read, but its thread cannot go on until that returns. If it never does, restart.',
  frozen:
    'It did not finish in time, and cannot be interrupted: it runs in native code that holds the interpreter lock, so the whole process is frozen until it ends. Restart or close the debug session.',
};
export const FROZEN =
  'The process is still frozen by an earlier expression. Restart or close the debug session.';

export interface AgentFrame {
  id?: number;
  function: string;
  file: string;
  line: number;
  library: boolean;
}
