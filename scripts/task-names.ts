import { execFileSync } from 'node:child_process';
import { keyOf, type TaskPlaces } from '../src/features/diagnose/task-place.js';

const FILES = [':(glob)roles/**/tasks/**', ':(glob)roles/**/handlers/**', ':(glob)playbooks/*.yml', ':(glob)*.yml'];

/** The named tasks and handlers of a release. */
export function taskNames(clone: string, tag: string): { file: string; line: number; name: string }[] {
  const args = ['-C', clone, 'grep', '-nE', '^ *- name: ', tag, '--', ...FILES];
  const found = execFileSync('git', args, { encoding: 'utf8', maxBuffer: 1 << 26 });
  return [...found.matchAll(/^[^:]+:([^:]+):(\d+): *- name: +(?:"(.*)"|'(.*)'|(.*?))(?: +#.*)? *$/gm)].map(
    ([, file = '', line, ...names]) => ({ file, line: Number(line), name: names.find(Boolean) ?? '' }),
  );
}

export function taskPlaces(clone: string, tags: string[]): TaskPlaces {
  const files = new Map<string, number>();
  const places: TaskPlaces['places'] = {};
  for (const [at, tag] of tags.entries()) {
    for (const { file, line, name } of taskNames(clone, tag)) {
      const number = files.get(file) ?? files.set(file, files.size).size - 1;
      const known = (places[keyOf(name)] ??= []);
      const same = known.find((place) => place[0] === number && place[1] === line && place[3] === at - 1);
      if (same) same[3] = at;
      else known.push([number, line, at, at]);
    }
  }
  return { tags, files: [...files.keys()], places };
}
