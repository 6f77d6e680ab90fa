import { refOf, UPSTREAM_PAGE } from '../../catalog/refs.js';
import type { Release } from '../../catalog/release.js';
import type { Task } from '../../log/playbook-log.js';
import { readShippedPacked } from '../../model/package-root.js';
import { shortDigest } from '../../model/text.js';

/** Where the shipped releases have their tasks. `scripts/generate-task-places.ts` writes it. */
export interface TaskPlaces {
  tags: string[];
  files: string[];
  /** By `keyOf` a name. The last two numbers are the first and the last of the `tags` that have it there. */
  places: Record<string, [file: number, line: number, first: number, last: number][]>;
}

export const TASK_PLACES = 'diagnose/task-places.json.br';

/** A name that holds a template is known by the words before it. */
export function keyOf(name: string): string {
  return shortDigest(name.replace(/\s*\{[{%].*/s, ' {').toLowerCase()).slice(0, 8);
}

export function loadTaskPlaces(): TaskPlaces {
  return readShippedPacked(TASK_PLACES) as TaskPlaces;
}

function placesOf(
  { name, role }: Task,
  tag: string,
  { tags, files, places }: TaskPlaces,
): { file: string; line: number }[] {
  const at = tags.indexOf(tag);
  const words = name.split(' ');
  const names = [name, ...words.map((_, cut) => `${words.slice(0, words.length - cut).join(' ')} {{`)];
  const found = names
    .map((each) => (places[keyOf(each)] ?? []).filter(([, , first, last]) => first <= at && at <= last))
    .find((each) => each.length > 0);
  const all = (found ?? []).map(([file, line]) => ({ file: files[file]!, line }));
  // A role may include the tasks of another, as all do with those of `download`.
  const own = all.filter(({ file }) => (role === undefined ? !file.startsWith('roles/') : file.includes(`/${role}/`)));
  return own.length > 0 ? own : all;
}

/** The line of a task in a release, and a link to it. Where several have its name, the link is to their file or role. */
export function placeOfTask(
  task: Task,
  release: Release | undefined,
  index: TaskPlaces,
): { upstream?: string; link?: string } {
  if (!release) return {};
  const link = (path: string): string => `${UPSTREAM_PAGE}/blob/${refOf(release)}/${path}`;
  const [, file, line] = /\/((?:roles|playbooks)\/[\w./-]+):(\d+)$/.exec(task.path ?? '') ?? [];
  const known = placesOf(task, release.tag, index);
  const places = known.length === 1 || !file || file.includes('..') ? known : [{ file, line: Number(line) }];
  const [first] = places;
  if (first && places.length === 1)
    return { upstream: `${first.file}:${first.line}`, link: link(`${first.file}#L${first.line}`) };
  if (first && places.every((each) => each.file === first.file)) return { link: link(first.file) };
  return task.role === undefined || task.role.includes('..') ? {} : { link: link(`roles/${task.role}`) };
}
