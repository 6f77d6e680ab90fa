import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { BUILT, DISKS, GATEWAY, GUEST_ROOT, KIT, MIRROR_HOST, NODES, PYTHON, SSH_KEY } from '../layout.js';
import { put, remove, run } from '../programs.js';

// Turns the Debian root into the nodes' disks. It only writes files: nothing is run from that root.

const ROOT = join(BUILT, 'root');

/** Each would take minutes of an emulated node's time, at a moment of its own choosing. */
const MASKED_UNITS = [
  'apt-daily.timer',
  'apt-daily-upgrade.timer',
  'e2scrub_all.timer',
  'e2scrub_reap.service',
  'fstrim.timer',
  'dpkg-db-backup.timer',
  'packagekit.service',
];

const FILES = {
  'etc/fstab': '/dev/vda / ext4 defaults,noatime 0 0\n',
  'etc/hosts': '127.0.0.1 localhost\n',
  'etc/resolv.conf': `nameserver ${GATEWAY}\n`,
  'etc/apt/sources.list': `deb [trusted=yes] http://${MIRROR_HOST}/apt ./\n`,
  'etc/machine-id': '',
  'etc/ssh/sshd_config.d/lab.conf': 'UsePAM no\nUseDNS no\nKexAlgorithms curve25519-sha256\n',
  // Kubespray installs fuse, which would rebuild the initramfs for minutes.
  'etc/initramfs-tools/update-initramfs.conf': 'update_initramfs=no\n',
};

function install(name: string, path: string): void {
  run(['install', '-D', '--mode=755', join(KIT, 'guest', name), join(ROOT, path)]);
}

function enable(unit: string): void {
  put(join(ROOT, 'etc/systemd/system', unit), readFileSync(join(KIT, 'guest', unit)));
  symlinkSync(`../${unit}`, join(ROOT, 'etc/systemd/system/multi-user.target.wants', unit));
}

/** Starting Python is most of a task's time under emulation: this takes a trivial task from 3.5 s to 0.5 s. */
function installWarmPython(): void {
  run(['gcc', '-Os', '-static', '-o', join(ROOT, 'usr/local/bin/warm-python'), join(KIT, 'guest/warm-python.c')]);
  install('warm_python.py', 'usr/local/lib/warm_python.py');
  install('sitecustomize.py', 'etc/python3.11/sitecustomize.py');
  enable('warm-python.service');
  mkdirSync(join(ROOT, 'var/cache/zipimport'));
  const ansible = run([PYTHON, '-c', 'import ansible; print(ansible.__path__[0])']).trim();
  const copy = join(ROOT, 'opt/ansible/ansible');
  put(join(copy, '__init__.py'), 'from ansible.release import __author__, __version__\n');
  run(['cp', '-a', 'release.py', 'modules', 'module_utils', copy], ansible);
}

function configureRoot(): void {
  for (const [path, content] of Object.entries(FILES)) put(join(ROOT, path), content);
  for (const unit of MASKED_UNITS) symlinkSync('/dev/null', join(ROOT, 'etc/systemd/system', unit));
  for (const path of ['etc/hostname', 'etc/apt/apt.conf.d/20packagekit', 'var/cache/apt/archives', 'var/lib/apt/lists'])
    remove(join(ROOT, path));
  // Every task starts root's shell, and dash starts faster.
  run(['sed', '-i', '/^root:/s|/bin/bash|/bin/sh|', join(ROOT, 'etc/passwd')]);
  run(['ssh-keygen', '-q', '-t', 'ed25519', '-N', '', '-C', 'lab', '-f', SSH_KEY]);
  put(join(ROOT, 'root/.ssh/authorized_keys'), readFileSync(`${SSH_KEY}.pub`), 0o600);
  install('lab-net', 'usr/local/sbin/lab-net');
  enable('lab-net.service');
  installWarmPython();
}

export function diskOf(node: string): string {
  return join(DISKS, `${node}.qcow2`);
}

/** Replaces each node's disk, and so its saved states, with one that has never been started. */
export function blankDisks(): void {
  for (const node of NODES) run(['qemu-img', 'create', '-f', 'qcow2', '-b', 'base.raw', '-F', 'raw', diskOf(node)]);
}

export function buildDisk(): void {
  mkdirSync(DISKS, { recursive: true });
  run(['cp', '-a', GUEST_ROOT, ROOT]);
  configureRoot();
  run(['mke2fs', '-q', '-t', 'ext4', '-d', ROOT, join(DISKS, 'base.raw'), '16G']);
  for (const name of readdirSync(join(ROOT, 'boot'))) {
    const [, kind] = /^(vmlinuz|initrd)/.exec(name) ?? [];
    if (kind) put(join(DISKS, kind), readFileSync(join(ROOT, 'boot', name)));
  }
  remove(ROOT);
}
