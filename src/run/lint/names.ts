import { distance } from 'fastest-levenshtein';
import { isDeclared, isRead } from '../../catalog/release.js';
import type { Code } from '../../findings/codes.js';
import type { Settings } from '../../inventory/settings.js';
import { otherLines, type Remark, remark } from './remark.js';

function simplified(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}

/** Two letters that are swapped are one slip. */
function lettersOf(name: string): string {
  return name.split('').sort().join('');
}

/** The variable that was probably meant. Short names and numbered ones lie close to one another by design. */
function nearMiss(name: string, { release, knowledge }: Settings): string | undefined {
  const real = knowledge.cache.get(release, 'names', () =>
    [...Object.keys(release.defaults), ...Object.keys(release.templatedDefaults), ...release.undeclaredReads]
      .filter((each) => each.includes('_') && isRead(release, each))
      .map((each) => [each, simplified(each)] as const),
  );
  const typed = simplified(name);
  const most = typed.length < 7 ? 0 : typed.length < 16 ? 1 : 2;
  const near = real
    .filter(
      ([, simple]) =>
        Math.abs(simple.length - typed.length) <= most &&
        (simple === typed || simple.replace(/\d/g, '') !== typed.replace(/\d/g, '')),
    )
    .map(([each, simple]) => ({
      each,
      apart: lettersOf(simple) === lettersOf(typed) && distance(simple, typed) === 2 ? 1 : distance(simple, typed),
    }));
  return near.filter(({ apart }) => apart <= most).sort((a, b) => a.apart - b.apart)[0]?.each;
}

/** This release or an earlier one has it. */
export function wasEverKnown(name: string, settings: Settings): boolean {
  return [settings.release, ...otherLines(settings, 'earlier')].some(
    (each) => isDeclared(each, name) || isRead(each, name),
  );
}

/** For a variable that the release does not read. One that the repository reads itself gets no remark. */
export function unreadName(name: string, settings: Settings, isOwn: (name: string) => boolean): Remark[] {
  if (name.startsWith('ansible_')) return [];
  const { tag } = settings;
  const all = (code: Code, message: string, remedy: string, isRemovable?: boolean): Remark[] =>
    isOwn(name) ? [] : settings.definitions(name).map((each) => remark(code, each, { message, remedy }, isRemovable));
  const last = otherLines(settings, 'earlier').find((each) => isRead(each, name));
  const first = otherLines(settings, 'later').find((each) => isRead(each, name));
  if (first)
    return all('variable-dead', `${tag} does not read ${name}. v${first.line} will.`, 'It has no effect until then.');
  if (wasEverKnown(name, settings))
    return all(
      'variable-dead',
      `${tag} does not read ${name}${last ? `; v${last.line} was the last to` : ''}.`,
      'Remove it, or set what replaces it.',
      true,
    );
  const meant = nearMiss(name, settings);
  return meant === undefined
    ? []
    : all('variable-misspelt', `${tag} does not read ${name}, so it has no effect.`, `Did you mean ${meant}?`);
}
