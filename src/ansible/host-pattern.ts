import { memoize } from '../model/cache.js';

/** Whether a host matches `kube_node:calico_rr:!kube_control_plane`, or `etcd[0]`. */
export function matchesPattern(pattern: string, isIn: (group: string, onlyFirst: boolean) => boolean): boolean {
  const { wide, narrow } = parse(pattern);
  const has = ({ group, onlyFirst }: Term): boolean => group === 'all' || isIn(group, onlyFirst);
  return wide.some(has) && narrow.every((term) => has(term) === (term.sign === '&'));
}

interface Term {
  sign: string;
  group: string;
  onlyFirst: boolean;
}

const parse = memoize((pattern) => {
  const terms = pattern.split(/[:,]/).map((term): Term => {
    const [, sign = '', group = '', first] = /^([!&]?)([\w-]+)(\[0\])?/.exec(term.trim()) ?? [];
    return { sign, group, onlyFirst: first !== undefined };
  });
  return { wide: terms.filter(({ sign }) => !sign), narrow: terms.filter(({ sign }) => sign) };
});
