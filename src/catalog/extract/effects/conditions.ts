import type { Clause, Scope } from '../../release.js';
import { readsOfTasks } from '../reads.js';
import { parseClause } from '../requirements.js';

const IN_GROUP =
  /^\(?(?:inventory_hostname in groups(?:\[|\.get\()['"]([\w-]+)['"](?:\]|(?:, *\[\])?\))|['"]([\w-]+)['"] in group_names)\)?$/;
const NOT_IN_GROUP =
  /^\(?(?:inventory_hostname not in groups\[['"]([\w-]+)['"]\]|['"]([\w-]+)['"] not in group_names)\)?$/;
const FIRST_OF_GROUP = /^inventory_hostname == groups\[['"]([\w-]+)['"]\](?:\[0\]| *\| *first)$/;

function patternOf(text: string): string | undefined {
  const groupIn = (pattern: RegExp): string | undefined => pattern.exec(text)?.slice(1).find(Boolean);
  const [member, other, first] = [IN_GROUP, NOT_IN_GROUP, FIRST_OF_GROUP].map(groupIn);
  return member ?? (other && `all:!${other}`) ?? (first && `${first}[0]`);
}

function clauseOf(text: string): Clause | undefined {
  // An undefined switch is off.
  const plain = text
    .trim()
    .replace(/^(\w+) is defined and (?=\1\b)/, '')
    .replace(/ *\| *d(?:efault)?\(false\)/i, '');
  // Any other fallback is a value that a clause does not keep.
  return /^(?:true|false)$|\| *d(?:efault)?\(/i.test(plain) ? undefined : parseClause(plain);
}

/** What `when` says, as far as it is a list of switches. `settingBehind` gives nothing for a variable that the tasks themselves set. */
export function conditionsOf(
  when: unknown,
  settingBehind: (name: string) => string | undefined,
): Required<Omit<Scope, 'within'>> {
  const scope: ReturnType<typeof conditionsOf> = { hosts: [], when: [], reads: [] };
  const texts = [when ?? []]
    .flat()
    .flatMap((each) => (typeof each === 'string' ? each.replace(/\s+/g, ' ').trim() : []));
  for (const text of texts.flatMap((each) =>
    / or |not ?\(| if /.test(each) || /\([^()]* and /.test(each) ? each : each.split(' and '),
  )) {
    const pattern = patternOf(text);
    const clauses = text
      .replace(/^\(([^()]*)\)$/, '$1')
      .split(' or ')
      .map((each) => {
        const clause = clauseOf(each);
        const variable = clause && settingBehind(clause.variable);
        return variable === undefined ? undefined : { ...clause!, variable };
      });
    if (pattern !== undefined) scope.hosts.push(pattern);
    else if (clauses.every((each) => each !== undefined)) scope.when.push(clauses);
    else scope.reads.push(...readsOfTasks(text, true));
  }
  return scope;
}
