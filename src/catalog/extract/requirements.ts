import type { Clause, Requirement } from '../release.js';
import type { SourceTree } from './source-tree.js';
import { isRecord, parseTasks } from './tasks.js';

/** The checks that every run makes, and those of one network plugin. */
const CHECKS =
  /^roles\/(?:validate_inventory\/tasks\/.+|kubernetes\/preinstall\/tasks\/.*verify-settings|network_plugin\/([\w-]+)\/tasks\/check)\.ya?ml$/;

function textsOf(node: unknown): string[] {
  return [node ?? []].flat().map((item) => (typeof item === 'string' ? item.trim() : '?'));
}

export function parseClause(text: string): Clause | undefined {
  const flag = /^(not )?(\w+)(?: *\| *bool)?$/.exec(text);
  if (flag) return { variable: flag[2] ?? '', isTrue: !flag[1] };
  const [, variable, operator = '', operand = ''] =
    /^(\w+)(?: *\| *d(?:efault)?\('\w*'\))? +(in|not in|==|!=) +(\[[^\]]*\]|'[^']*'|"[^"]*")$/.exec(text) ?? [];
  const quoted = /'([^']*)'|"([^"]*)"/g;
  if (variable === undefined || /[^\s,[\]]/.test(operand.replace(quoted, ''))) return undefined;
  if (operator.endsWith('in') !== operand.startsWith('[')) return undefined;
  const values = [...operand.matchAll(quoted)].map((match) => match[1] ?? match[2] ?? '');
  return ['in', '=='].includes(operator) ? { variable, oneOf: values } : { variable, noneOf: values };
}

/** Undefined for an assertion, or one with a condition, that is more than a list of values. */
function parseRequirement(assertion: string, conditions: string[]): Requirement | undefined {
  const refused = /^(\w+) is (?:not defined|undefined)$/.exec(assertion)?.[1];
  const clause = refused === undefined ? parseClause(assertion) : { variable: refused, oneOf: [] };
  if (!clause || !('oneOf' in clause) || clause.variable.startsWith('ansible_')) return undefined;
  const requirement: Requirement = { variable: clause.variable, allowed: clause.oneOf, when: [] };
  for (const condition of conditions.flatMap((text) => (/ or |\(/.test(text) ? text : text.split(' and ')))) {
    if (condition === `${clause.variable} is defined` || condition === 'not ignore_assert_errors') continue;
    const group = /^inventory_hostname in groups(?:\.get\(|\[)'(\w+)'/.exec(condition)?.[1];
    const when = parseClause(condition);
    if (group !== undefined) requirement.group = group;
    else if (!when) return undefined;
    else if (when.variable === clause.variable && 'isTrue' in when && when.isTrue) requirement.allowed.push('');
    else requirement.when.push(when);
  }
  return requirement;
}

function requirementsOf(tasks: unknown, inherited: string[]): Requirement[] {
  return (Array.isArray(tasks) ? tasks : []).filter(isRecord).flatMap((task) => {
    const conditions = [...inherited, ...textsOf(task.when)];
    const check = task.assert ?? task['ansible.builtin.assert'];
    if (!isRecord(check) || task.ignore_errors) return requirementsOf(task.block, conditions);
    const removed = isRecord(task.vars) ? textsOf(task.vars.removed_vars) : [];
    const assertions = [...textsOf(check.that), ...removed.map((name) => `${name} is not defined`)];
    return assertions.flatMap((assertion) => parseRequirement(assertion, conditions) ?? []);
  });
}

export function extractRequirements(source: SourceTree): Requirement[] {
  return [...source].flatMap(([path, file]) => {
    const match = CHECKS.exec(path);
    if (!match) return [];
    return requirementsOf(parseTasks(file, path).content, match[1] ? [`kube_network_plugin == '${match[1]}'`] : []);
  });
}
