import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { KIT, MIRROR } from '../layout.js';
import { put } from '../programs.js';
import { digestOf, type Entries, tar } from './archive.js';
import { kubernetesProgram, NETWORK_PARTS, packagedVersion, UNPACKED_DEBS } from './parts.js';
import type { Versions } from './versions.js';

/** By the component, then by its version. The inventory reads it as `lab_checksums`. */
export type Checksums = Record<string, Record<string, string>>;

export const CHECKSUMS_FILE = join(MIRROR, 'checksums.json');

/** Stored and not compressed, as an emulated node is slow at inflating. */
function tarball(entries: Entries): Buffer {
  return gzipSync(tar(entries), { level: 0 });
}

/** Debian's program, with the version string that Kubespray expects. The code is still that of Debian's version. */
function relabel(path: string, real: string, label: string): Buffer {
  if (label.length !== real.length) throw new Error(`${path} ${real} cannot be relabelled as ${label}.`);
  const data = readFileSync(join(UNPACKED_DEBS, path));
  if (!data.includes(real)) throw new Error(`${path} does not hold the version string ${real}.`);
  for (let at = data.indexOf(real); at >= 0; at = data.indexOf(real, at + 1)) data.write(label, at);
  return data;
}

function relabelled(folder: string, programs: string[], real: string, label: string): Entries {
  return Object.fromEntries(programs.map((name) => [`${folder}/${name}`, relabel(`usr/bin/${name}`, real, label)]));
}

function etcd(version: string): Buffer {
  const real = packagedVersion('usr/bin/etcd');
  if (!real.startsWith('3.5.')) throw new Error(`The lab needs etcd 3.5, and Debian unstable now has ${real}.`);
  return tarball(relabelled(`etcd-v${version}-linux-amd64`, ['etcd', 'etcdctl', 'etcdutl'], real, version));
}

function containerd(version: string): Buffer {
  const real = packagedVersion('usr/bin/containerd');
  const label = `${version}+relabelled`.slice(0, real.length);
  return tarball(relabelled('bin', ['containerd', 'containerd-shim-runc-v2', 'ctr'], real, label));
}

function runc(version: string): Buffer {
  // With its suffix, the string is not taken for the version of a library.
  return relabel('usr/sbin/runc', `${packagedVersion('usr/sbin/runc')}+ds1`, `${version}+ds1`);
}

function standIn(name: string, source: string, version: string): Buffer {
  const text = readFileSync(join(KIT, 'stand-ins', source), 'utf8');
  return tarball({ [name]: Buffer.from(`${text}# as ${version}\n`) });
}

function cniPlugins(): Buffer {
  const names = ['bridge', 'host-local', 'loopback', 'portmap'];
  return tarball(Object.fromEntries(names.map((name) => [name, readFileSync(join(NETWORK_PARTS, 'lib/cni', name))])));
}

/** Puts a release's files on the mirror under the names that it asks for, and adds them to `checksums`. */
export function addFiles(versions: Versions, checksums: Checksums): void {
  const add = (name: string, version: string, path: string, data: Buffer): void => {
    put(join(MIRROR, 'files', path), data);
    checksums[name] = { ...checksums[name], [version]: digestOf(data) };
  };
  const release = (name: keyof Versions, project: string, file: string, make: (version: string) => Buffer): void => {
    const version = versions[name];
    add(name, version, `github/${project}/releases/download/v${version}/${file.replace('*', version)}`, make(version));
  };
  for (const name of ['kubeadm', 'kubelet', 'kubectl']) {
    const data = readFileSync(kubernetesProgram(versions.kubernetes, name));
    add(name, versions.kubernetes, `kubernetes/release/v${versions.kubernetes}/bin/linux/amd64/${name}`, data);
  }
  release('etcd', 'etcd-io/etcd', 'etcd-v*-linux-amd64.tar.gz', etcd);
  release('containerd', 'containerd/containerd', 'containerd-*-linux-amd64.tar.gz', containerd);
  release('runc', 'opencontainers/runc', 'runc.amd64', runc);
  release('cni', 'containernetworking/plugins', 'cni-plugins-linux-amd64-v*.tgz', cniPlugins);
  release('crictl', 'kubernetes-sigs/cri-tools', 'crictl-v*-linux-amd64.tar.gz', (version) =>
    standIn('crictl', 'crictl.py', version),
  );
  release('nerdctl', 'containerd/nerdctl', 'nerdctl-*-linux-amd64.tar.gz', (version) =>
    standIn('nerdctl', 'nerdctl', version),
  );
}
