import type { Requirement } from './snapshot.js';

export function holds({ operator, values = [] }: Requirement, value: string | undefined): boolean {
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

export function selects(selector: readonly Requirement[], pod: { labels: Record<string, string> }): boolean {
  return selector.every((requirement) => holds(requirement, labelOf(pod, requirement.key)));
}
