import path from 'node:path';
import { isInside } from '../../support/paths.js';

const NAMES_SHOWN = 3;

/** A pending asyncio task, at its innermost user frame. */
export interface Task {
  name: string;
  function: string;
  file: string;
  line: number;
  awaits?: string;
}

/** A line for each place where tasks wait. */
export function describeTasks(tasks: Task[], root: string): string[] {
  const places = new Map<string, string[]>();
  for (const task of tasks) {
    const file = isInside(root, task.file) ? path.relative(root, task.file) : task.file;
    const place = `in ${task.function}, ${file}:${task.line}${task.awaits ? `, awaiting ${task.awaits}` : ''}`;
    const names = places.get(place) ?? [];
    names.push(task.name);
    places.set(place, names);
  }
  return [...places].map(([place, names]) => {
    const listed = names.slice(0, NAMES_SHOWN).join(', ') + (names.length > NAMES_SHOWN ? ', …' : '');
    return names.length === 1 ? `task ${listed} ${place}` : `${names.length} tasks (${listed}) ${place}`;
  });
}
