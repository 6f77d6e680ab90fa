import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { CHECKOUT, FROM, LAB, TO } from '../layout.js';

export const DEBIAN_KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

/** Each program, and the Debian package that has it. */
const PROGRAMS = {
  'qemu-system-x86_64': 'qemu-system-x86',
  'qemu-img': 'qemu-utils',
  debootstrap: 'debootstrap',
  mke2fs: 'e2fsprogs',
  ip: 'iproute2',
  ssh: 'openssh-client',
  'dpkg-scanpackages': 'dpkg-dev',
  gcc: 'gcc libc6-dev',
  objdump: 'binutils',
  git: 'git',
  ps: 'procps',
  setpriv: 'util-linux',
};

export const AS_NOBODY = ['setpriv', '--reuid=nobody', '--regid=nogroup', '--clear-groups', '--no-new-privs'] as const;

function isOnPath(program: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));
}

function succeeds(program: string, ...args: string[]): boolean {
  return spawnSync(program, args, { stdio: 'ignore' }).status === 0;
}

function missingPrograms(): string[] {
  const packages = Object.entries(PROGRAMS).flatMap(([program, name]) => (isOnPath(program) ? [] : name));
  if (!existsSync(DEBIAN_KEYRING)) packages.push('debian-archive-keyring');
  return [
    ...(packages.length > 0 ? [`Programs: apt-get install --no-install-recommends ${packages.join(' ')}`] : []),
    ...(isOnPath('micromamba') ? [] : ['micromamba on PATH.']),
  ];
}

function missingClone(clone: string): string[] {
  if (!clone) return ['KUBESPRAY_CLONE, the path of a clone of Kubespray with its tags.'];
  return [FROM, TO]
    .filter(({ tag }) => !succeeds('git', '-c', 'safe.directory=*', '-C', clone, 'rev-parse', `refs/tags/${tag}`))
    .map(({ tag }) => `The tag ${tag} in ${clone}.`);
}

function missingRights(): string[] {
  if (process.getuid?.() !== 0) return ['Root, to make namespaces and tap devices.'];
  mkdirSync(LAB, { recursive: true });
  return [
    ...[CHECKOUT, LAB, process.execPath]
      .filter((path) => !succeeds(...AS_NOBODY, 'test', '-r', path))
      .map((path) => `The right for the user nobody to read ${path}.`),
    ...(existsSync('/dev/net/tun') ? [] : ['/dev/net/tun.']),
    ...(succeeds('unshare', '--net', '--pid', '--fork', 'true') ? [] : ['The right to make namespaces.']),
  ];
}

/** Names all that is missing at once, before anything is fetched. */
export function checkNeeds(): { clone: string } {
  const clone = process.env.KUBESPRAY_CLONE ?? '';
  const missing =
    process.platform === 'linux' && process.arch === 'x64'
      ? [...missingRights(), ...missingPrograms(), ...missingClone(clone)]
      : ['Debian or Ubuntu on amd64.'];
  if (missing.length > 0) throw new Error(['The lab needs:', ...missing].join('\n  - '));
  return { clone };
}
