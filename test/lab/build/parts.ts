import { mkdirSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { FROM, GUEST_ROOT, PARTS, TO, UPSTREAM } from '../layout.js';
import { makeOnce, put, run } from '../programs.js';
import { DEBIAN_KEYRING } from './needs.js';

// The only step that needs package registries.

/** debootstrap does not resolve virtual packages, so python3-cffi-backend and libpam-systemd are named. */
const GUEST_PACKAGES = `
  systemd systemd-sysv dbus udev kmod openssh-server sudo python3 python3-apt python3-selinux python3-cffi-backend
  libpam-systemd linux-image-cloud-amd64 iproute2 iputils-ping iptables nftables ipset ipvsadm conntrack socat ebtables
  ethtool curl ca-certificates openssl rsync unzip tar xfsprogs e2fsprogs apparmor apt-transport-https
  software-properties-common gnupg bash-completion libseccomp2 procps mawk`;

/** Unstable's containerd 2 and etcd 3.5 run on Debian 12's libc. Its runc does not, nor does conda-forge's. */
const UNPACKED = [
  'containerd/sid',
  'etcd-server/sid',
  'etcd-client/sid',
  'runc/bookworm',
  'nginx/bookworm',
  'libnginx-mod-stream/bookworm',
];

/** Kubespray installs these itself, so its apt task does real work. */
const SERVED = ['mergerfs/bookworm', 'fuse/bookworm', 'libfuse2/bookworm'];

export const UNPACKED_DEBS = join(PARTS, 'debs/unpacked');
export const SERVED_DEBS = join(PARTS, 'debs/served');
export const NETWORK_PARTS = join(PARTS, 'network');

export function kubernetesProgram(version: string, name: string): string {
  return join(PARTS, `kubernetes-${version}/bin`, name);
}

/** The version string that an unpacked program prints. */
export function packagedVersion(program: string): string {
  const printed = run([join(UNPACKED_DEBS, program), '--version']);
  const [version] = /\d+\.\d+\.\d+(\+unknown)?/.exec(printed) ?? [];
  if (!version) throw new Error(`${program} --version printed no version: ${printed}`);
  return version;
}

function debianMirror(): string {
  const [mirror] = (
    process.env.DEBIAN_MIRROR ?? run(['apt-get', 'indextargets', '--format', '$(REPO_URI)', 'Label: Debian'])
  ).split('\n');
  if (!mirror) throw new Error("The lab needs Debian's packages. Run apt-get update, or set DEBIAN_MIRROR.");
  return mirror;
}

function fetchFromConda(name: string, ...packages: string[]): void {
  const folder = join(PARTS, name);
  makeOnce(folder, packages.join(), () =>
    run(['micromamba', 'create', '--quiet', '--yes', '--prefix', folder, '--channel', 'conda-forge', ...packages]),
  );
}

/** With a state of its own, apt leaves this machine's sources and lists alone. */
function fetchDebs(folder: string): void {
  for (const name of ['lists/partial', 'cache', 'empty', 'packed', 'served'])
    mkdirSync(join(folder, name), { recursive: true });
  put(join(folder, 'status'), '');
  const sources = ['bookworm', 'sid'].map(
    (suite) => `deb [signed-by=${DEBIAN_KEYRING}] ${debianMirror()} ${suite} main\n`,
  );
  put(join(folder, 'sources.list'), sources.join(''));
  const options = Object.entries({
    'Etc::sourcelist': 'sources.list',
    'Etc::sourceparts': 'empty',
    'State::lists': 'lists',
    'State::status': 'status',
    Cache: 'cache',
  }).map(([name, path]) => `-oDir::${name}=${join(folder, path)}`);
  const packed = join(folder, 'packed');
  run(['apt-get', ...options, 'update']);
  run(['apt-get', ...options, 'download', ...SERVED], SERVED_DEBS);
  run(['apt-get', ...options, 'download', ...UNPACKED], packed);
  for (const name of readdirSync(packed)) run(['dpkg-deb', '--extract', name, UNPACKED_DEBS], packed);
}

export function fetchParts(clone: string): void {
  const include = `--include=${GUEST_PACKAGES.trim().split(/\s+/).join()}`;
  makeOnce(GUEST_ROOT, include, () =>
    run(['debootstrap', '--variant=minbase', include, 'bookworm', GUEST_ROOT, debianMirror()]),
  );
  const debs = join(PARTS, 'debs');
  makeOnce(debs, [...UNPACKED, ...SERVED].join(), () => fetchDebs(debs));
  for (const { kubeVersion } of [FROM, TO]) {
    const packages = ['server', 'node', 'client'].map((part) => `kubernetes-${part}=${kubeVersion}`);
    fetchFromConda(`kubernetes-${kubeVersion}`, ...packages);
  }
  fetchFromConda('network', 'cni-plugins', 'coredns');
  // Python 3.11 is the guests' too, so they can use its compiled files.
  fetchFromConda('ansible', 'ansible-core=2.17.6', 'python=3.11', 'netaddr', 'jmespath');
  // conda-forge lacks Ansible 10, which both releases name. The collections of 12 run on the same core.
  fetchFromConda('collections', 'ansible=12.0.0', 'python=3.12');
  makeOnce(UPSTREAM, FROM.tag + TO.tag, () =>
    run(['git', '-c', 'safe.directory=*', 'clone', '--quiet', '--bare', '--no-hardlinks', resolve(clone), UPSTREAM]),
  );
}
