import type { OverheadLanguage } from '../overhead/case.js';
import { checkView, type Language, type Work } from '../programs.js';
import type { OverheadRow } from '../report/overhead.js';
import { timed, type Samples } from '../samples.js';
import type { Session, Side } from '../sides/side.js';
import type { Workbench } from '../workbench.js';

export interface Run {
  bench: Workbench;
  languages: Language[];
  repeats: number;
  samples: Samples;
  /** The program's own speed has more languages, and a table of its own. */
  overhead: { languages: OverheadLanguage[]; titlePart: string; rows: OverheadRow[]; samples: Samples };
}

/** Each round begins with another side. */
export function rotated<T>(items: T[], round: number): T[] {
  const cut = Math.abs(round) % items.length;
  return [...items.slice(cut), ...items.slice(0, cut)];
}

/** A debug session whose every stop is checked. */
export class Checked {
  #steps = 0;

  private constructor(
    readonly session: Session,
    private readonly work: Work,
    readonly launchMs: number,
  ) {}

  static async launch(side: Side, work: Work): Promise<Checked> {
    const [ms, session] = await timed(() => side.launch(work));
    checkView(session.firstStop, work, 0);
    return new Checked(session, work, ms);
  }

  get program(): number {
    return Number(this.session.firstStop.locals.pid);
  }

  /** How long the step took. */
  async step(): Promise<number> {
    const [ms, view] = await timed(() => this.session.step());
    checkView(view, this.work, ++this.#steps);
    return ms;
  }
}

/** Opens that many debug sessions, `atOnce` at a time. */
export async function launchMany(side: Side, work: Work, count: number, atOnce: number): Promise<Checked[]> {
  const open: Checked[] = [];
  while (open.length < count) {
    const length = Math.min(atOnce, count - open.length);
    open.push(...(await Promise.all(Array.from({ length }, () => Checked.launch(side, work)))));
  }
  return open;
}

export async function using<S extends Side, Result>(
  side: S,
  task: (side: S) => Promise<Result>,
): Promise<Result> {
  try {
    return await task(side);
  } finally {
    await side.stop();
  }
}
