import { write } from '../support/files.js';
import { kplanJson } from '../support/kplan.js';
import { scratchRepository } from '../support/scratch.js';
import { FINISHED_POD, list, node } from './objects.js';

// A repository whose one cluster is at v2.27.1 / 1.31.9, and what kubectl would print of that cluster.

export const [OLD, NEW] = ['1.31.9', '1.32.8'];
export const RUN = ['--from-tag', 'v2.27.1', '--from', OLD, '--to-tag', 'v2.28.1', '--to', NEW];
export const VARIABLES = 'inventory/prod/group_vars/k8s_cluster.yml';

const HOSTS = '[kube_control_plane]\ncp\n[etcd]\ncp\n[kube_node]\nw2\nw1\n';

export function repository({ variables = '', config = '', files = {} } = {}) {
  return scratchRepository({
    'kplan.yaml': `version: 1\nclusters:\n  - {name: prod, inventory: [inventory/prod/hosts.ini], kubespray: v2.27.1}\n${config}`,
    'inventory/prod/hosts.ini': HOSTS,
    [VARIABLES]: `kube_version: v${OLD}\n${variables}`,
    ...files,
  });
}

/** `nodes` changes or adds nodes by name, and `null` takes one away. `server: null` leaves the version out. */
export function cluster({
  version = OLD,
  server = version,
  nodes = {},
  each = {},
  objects = [],
  uid = 'the-uid',
  hasPods = true,
} = {}) {
  const all = Object.entries({ cp: {}, w1: {}, w2: {}, ...nodes }).filter(([, options]) => options);
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-system', uid } };
  const items = [
    ...all.map(([name, options]) => node(name, { version, ...each, ...options })),
    namespace,
    ...objects,
    ...(hasPods && !objects.some(({ kind }) => kind === 'Pod') ? [FINISHED_POD] : []),
  ];
  return (
    list(items) +
    JSON.stringify({ kind: 'PodDisruptionBudgetList', items: [] }) +
    (server ? JSON.stringify({ serverVersion: { gitVersion: `v${server}` } }) : '')
  );
}

export function ask(cwd, args, state = {}) {
  write(cwd, { 'now.json': cluster(state) });
  const result = kplanJson(cwd, [...args, '--snapshot', 'now.json']);
  const findings = result.json.findings ?? [];
  const codesOf = (wanted) =>
    findings.filter(({ severity, waived }) => severity === wanted && !waived).map(({ code }) => code);
  const find = (wanted) => findings.find(({ code }) => code === wanted);
  return { ...result, blockers: codesOf('blocker'), warnings: codesOf('warning'), find };
}
