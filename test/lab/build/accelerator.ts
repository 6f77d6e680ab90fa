import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DISKS } from '../layout.js';

type Accelerator = 'kvm' | 'emulation';

export const ACCELERATOR_FILE = join(DISKS, 'accelerator');

const FLAGS: Record<Accelerator, string[]> = {
  kvm: ['-accel', 'kvm', '-cpu', 'host'],
  emulation: ['-accel', 'tcg,thread=multi,tb-size=1024', '-cpu', 'qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt'],
};

export function acceleratorFlags(): string[] {
  return FLAGS[readFileSync(ACCELERATOR_FILE, 'utf8') as Accelerator];
}

/** Some hosts have a /dev/kvm that opens and yet runs no ordinary kernel, so the guests' kernel is tried on it. */
export function findAccelerator(): Accelerator {
  if (!existsSync('/dev/kvm')) return 'emulation';
  // With no root file system the kernel panics at once, which ends qemu.
  const boot = ['-no-reboot', '-kernel', join(DISKS, 'vmlinuz'), '-append', 'console=ttyS0 panic=-1'];
  const { stdout } = spawnSync(
    'qemu-system-x86_64',
    [...FLAGS.kvm, '-m', '512', '-nodefaults', '-display', 'none', '-serial', 'stdio', ...boot],
    { encoding: 'utf8', timeout: 15_000, killSignal: 'SIGKILL' },
  );
  return stdout.includes('Unable to mount root fs') ? 'kvm' : 'emulation';
}
