import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { read } from '../../support/files.js';
import { catalog, HOSTS, judge } from './support.js';

/** A map, or lines of YAML with `; ` between them. They go into group_vars/all. */
type Variables = string | object;

interface Example {
  /** Such as `2.17 2.18`, or with other Kubernetes versions than the defaults `2.20@1.24.6 2.21@1.24.6`. */
  run: string;
  variables: Variables;
  /** What the cluster last ran with, where that differs. */
  earlier?: Variables;
  layout?: keyof typeof LAYOUTS;
  /** A hosts file, in place of a layout. */
  hosts?: string;
  ansibleArgs?: string[];
  /** The ansible-core that the run's release is taken to need. */
  ansibleCore?: string;
}

export interface Case extends Example {
  code: string;
  /** What differs in the innocent twin. */
  twin: Partial<Example>;
  /** The values that its edits leave, by `name` or `name@host`. Absent where it has none. */
  edits?: Record<string, unknown>;
}

const hostsOf = (controlPlane: string, etcd: string, nodes = 'w1') =>
  `[kube_control_plane]\n${controlPlane}\n[etcd]\n${etcd}\n[kube_node]\n${nodes}\n[k8s_cluster:children]\nkube_control_plane\nkube_node\n`;

export const LAYOUTS = {
  stacked: HOSTS,
  single: hostsOf('cp1', 'cp1'),
  'one-node': hostsOf('cp1 ip=192.0.2.11', 'cp1', 'cp1'),
  'separate-etcd': hostsOf('cp[1:3]', 'etcd[1:3]'),
  'seven-control-planes': hostsOf('cp[1:7]', 'cp[1:3]'),
  'route-reflector': `${HOSTS}calico_rr\n[calico_rr]\nrr1\n`,
  bastion: `${HOSTS}[bastion]\nbastion\n`,
};

const FOLDER = join(import.meta.dirname, 'cases');

export const CASES: Case[] = readdirSync(FOLDER).flatMap((name) => parse(read(FOLDER, name), { version: '1.1' }));

export const textOf = (variables: Variables) =>
  typeof variables === 'string' ? variables : JSON.stringify(variables).replaceAll('; ', String.raw`;\u0020`);

export function judgeCase({
  run,
  variables,
  earlier,
  layout = 'stacked',
  hosts = LAYOUTS[layout],
  ansibleArgs,
  ansibleCore,
}: Example) {
  const to = catalog.load(run.split(' ')[1].split('@')[0]);
  return judge(run, textOf(variables), {
    earlier: earlier === undefined ? undefined : textOf(earlier),
    hosts,
    ansibleArgs,
    releases:
      ansibleCore === undefined ? undefined : [undefined, { ...to, ansible: { ...to.ansible, min: ansibleCore } }],
  });
}
