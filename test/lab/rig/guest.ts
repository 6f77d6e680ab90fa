import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { acceleratorFlags } from '../build/accelerator.js';
import { diskOf } from '../build/disk.js';
import { DISKS, LOGS, numberOf } from '../layout.js';
import type { Network } from './network.js';

/** Without address randomisation, qemu can reuse the code that it translated for the last process. */
const KERNEL_FLAGS =
  'root=/dev/vda rw console=ttyS0 quiet net.ifnames=0 mitigations=off norandmaps nokaslr nowatchdog audit=0 ' +
  'tsc=reliable init_on_alloc=0 cryptomgr.notests';

function qemuCommand(node: string, state: string | undefined): string[] {
  const number = numberOf(node);
  return [
    ['qemu-system-x86_64', ...acceleratorFlags(), '-smp', '2', '-m', '3072'],
    ['-nodefaults', '-display', 'none', '-runas', 'nobody', '-qmp', 'stdio'],
    ['-kernel', join(DISKS, 'vmlinuz'), '-initrd', join(DISKS, 'initrd')],
    ['-append', `${KERNEL_FLAGS} lab_node=${number}`],
    ['-drive', `file=${diskOf(node)},if=virtio,cache=unsafe`, '-device', 'virtio-rng-pci'],
    ['-netdev', `tap,id=net,ifname=tap${number},script=no,downscript=no`],
    ['-device', `virtio-net-pci,netdev=net,romfile=,mac=52:54:00:00:00:1${number}`],
    ['-serial', `file:${join(LOGS, `${node}.console`)}`],
    state === undefined ? [] : ['-loadvm', state],
  ].flat();
}

/** A node's virtual machine, driven through qemu's monitor. */
export class Guest {
  private readonly replies: AsyncIterator<string>;
  private readonly closed: Promise<unknown>;
  private errors = '';

  private constructor(private readonly qemu: ChildProcessWithoutNullStreams) {
    this.replies = createInterface({ input: qemu.stdout })[Symbol.asyncIterator]();
    this.closed = once(qemu, 'close');
    qemu.stderr.on('data', (data: Buffer) => (this.errors += data.toString()));
  }

  /** From a saved state, or else by booting its disk. */
  static async start(network: Network, node: string, state?: string): Promise<Guest> {
    const guest = new Guest(network.spawn(qemuCommand(node, state)));
    await guest.ask('qmp_capabilities');
    return guest;
  }

  private async ask(execute: string, args: object = {}): Promise<unknown> {
    this.qemu.stdin.write(`${JSON.stringify({ execute, arguments: args })}\n`);
    for (let line = await this.replies.next(); !line.done; line = await this.replies.next()) {
      const reply = JSON.parse(line.value) as { return?: unknown; error?: { desc: string } };
      if (reply.error) throw new Error(`qemu refused ${execute}: ${reply.error.desc}`);
      if ('return' in reply) return reply.return;
    }
    await this.closed;
    throw new Error(`qemu has ended. ${this.errors}`);
  }

  async pause(): Promise<void> {
    await this.ask('stop');
  }

  async resume(): Promise<void> {
    await this.ask('cont');
  }

  /** Saves the memory and the disk. */
  async save(state: string): Promise<void> {
    const complaint = await this.ask('human-monitor-command', { 'command-line': `savevm ${state}` });
    if (complaint !== '') throw new Error(`qemu did not save ${state}: ${JSON.stringify(complaint)}`);
  }

  async stop(): Promise<void> {
    this.qemu.stdin.write('{"execute": "quit"}\n');
    await this.closed;
  }
}
