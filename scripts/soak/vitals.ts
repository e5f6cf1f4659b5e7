import { readdirSync, readFileSync } from 'node:fs';

export interface Vitals {
  megabytes: number;
  descriptors: number;
}

/** The heap grows and shrinks by about this much between collections. */
const MEMORY_SLACK = 1.15;

export function vitalsOf(pid: number): Vitals {
  const kilobytes = /^VmRSS:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return {
    megabytes: Math.round(Number(kilobytes) / 1024),
    descriptors: readdirSync(`/proc/${pid}/fd`).length,
  };
}

/** Flat means that one of the last two figures is no higher than the highest of the first half. */
export function growthIn(history: Vitals[]): string[] {
  const half = Math.ceil(history.length / 2);
  if (half === history.length) return [];
  return (['megabytes', 'descriptors'] as const).flatMap((name) => {
    const figures = history.map((vitals) => vitals[name]);
    const early = Math.max(...figures.slice(0, half));
    const late = Math.min(...figures.slice(-2));
    return late > early * (name === 'megabytes' ? MEMORY_SLACK : 1)
      ? [`The server's ${name} grew from ${early} to ${late}`]
      : [];
  });
}
