import type { Needs, Node, Requirement, Taint } from './snapshot/snapshot.js';

function holds({ operator, values = [] }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
      return Number(value) > Number(values[0]);
    case 'Lt':
      return Number(value) < Number(values[0]);
    default:
      return false;
  }
}

export function labelOf({ labels }: { labels: Record<string, string> }, key: string): string | undefined {
  const value = labels[key];
  // `constructor` is a legal label.
  return typeof value === 'string' ? value : undefined;
}

export function nodeLabelOf(node: Node, key: string): string | undefined {
  return key === 'metadata.name' ? node.name : labelOf(node, key);
}

export function selects(selector: readonly Requirement[], pod: { labels: Record<string, string> }): boolean {
  return selector.every((requirement) => holds(requirement, labelOf(pod, requirement.key)));
}

/** Whether a node meets one of the terms. */
export function admits(terms: readonly (readonly Requirement[])[], node: Node): boolean {
  return terms.some((term) => term.every((requirement) => holds(requirement, nodeLabelOf(node, requirement.key))));
}

function tolerates(tolerations: Needs['tolerations'], taint: Taint): boolean {
  return (tolerations ?? []).some(
    ({ key, operator, value = '', effect }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || value === (taint.value ?? '')),
  );
}

export function toleratesTaints({ tolerations }: Needs, { taints }: Pick<Node, 'taints'>): boolean {
  return taints.every((taint) => taint.effect === 'PreferNoSchedule' || tolerates(tolerations, taint));
}

function parseRequirement(text: string): Requirement | undefined {
  const [, not, key, operator, operand = ''] =
    /^(!?)\s*([\w./-]+)\s*(==?|!=|[<>]|\b(?:not)?in\b)?\s*(.*)$/.exec(text) ?? [];
  if (key === undefined || (not && operator)) return undefined;
  if (operator === undefined) return operand ? undefined : { key, operator: not ? 'DoesNotExist' : 'Exists' };
  const values = operator.endsWith('in') ? /^\((.*)\)$/.exec(operand)?.[1]?.split(',') : [operand];
  if (!values?.every((value) => /^\s*[\w.-]*\s*$/.test(value))) return undefined;
  const names: Record<string, string> = { '!=': 'NotIn', notin: 'NotIn', '>': 'Gt', '<': 'Lt' };
  return { key, operator: names[operator] ?? 'In', values: values.map((value) => value.trim()) };
}

/** A selector as kubectl takes it, such as `app!=db,tier in (web,api)`. Undefined where it is not one. */
export function parseSelector(text: string): Requirement[] | undefined {
  if (text.trim() === '') return [];
  const requirements = text.split(/,(?![^(]*\))/).map((part) => parseRequirement(part.trim()));
  return requirements.every((requirement) => requirement !== undefined) ? requirements : undefined;
}
