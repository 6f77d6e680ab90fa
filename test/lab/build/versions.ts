import { parse } from 'yaml';
import { z } from 'zod';
import { type Release, UPSTREAM } from '../layout.js';
import { run } from '../programs.js';

// The versions come from the release's own files and not from kplan, so that the mirror's log is independent evidence.

export type Versions = Record<
  'kubernetes' | 'etcd' | 'containerd' | 'runc' | 'cni' | 'crictl' | 'nerdctl' | 'pause' | 'coredns' | 'nginx',
  string
>;

const FILES = ['defaults/main/download.yml', 'vars/main/checksums.yml', 'vars/main/main.yml'];
const table = z.record(z.string(), z.unknown());

export function versionsOf({ tag, kubeVersion }: Release): Versions {
  const read = (file: string): string => run(['git', 'show', `${tag}:roles/kubespray_defaults/${file}`], UPSTREAM);
  const variables = Object.fromEntries(
    FILES.flatMap((file) => Object.entries(table.parse(parse(read(file), { uniqueKeys: false })))),
  );
  const minor = kubeVersion.replace(/\.\d+$/, '');
  const forMinor = (name: string): string => z.string().parse(table.parse(variables[name])[minor]);
  const newest = (name: string, prefix = ''): string => {
    const versions = Object.keys(table.parse(table.parse(variables[name]).amd64));
    return z.string().parse(versions.find((version) => version.startsWith(prefix)));
  };
  return {
    kubernetes: kubeVersion,
    etcd: newest('etcd_binary_checksums', '3.5.'),
    containerd: newest('containerd_archive_checksums'),
    runc: newest('runc_checksums'),
    cni: newest('cni_binary_checksums'),
    crictl: newest('crictl_checksums', `${minor}.`),
    nerdctl: newest('nerdctl_archive_checksums'),
    pause: forMinor('pod_infra_supported_versions'),
    coredns: forMinor('coredns_supported_versions'),
    nginx: z.string().parse(variables.nginx_image_tag),
  };
}
