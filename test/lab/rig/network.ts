import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { GATEWAY, LAB, NODES, numberOf } from '../layout.js';

const SET_UP = `
  ip link set lo up
  ip link add lab type bridge
  ip address add ${GATEWAY}/24 dev lab
  ip link set lab up
  for n in ${NODES.map(numberOf).join(' ')}; do ip tuntap add tap$n mode tap; ip link set tap$n master lab up; done
  echo up
  exec cat`;

/**
 * A network namespace with one bridge and no way out, and a PID namespace for all that runs in it.
 * Its first process reads a pipe from this one. However this process ends, even by SIGKILL, the pipe closes, and the
 * kernel ends the nodes, the mirror and the controller.
 */
export class Network {
  private constructor(
    private readonly holder: ChildProcessWithoutNullStreams,
    private readonly closed: Promise<unknown>,
  ) {}

  static async open(): Promise<Network> {
    const lock = ['--no-fork', '--timeout=10', join(LAB, 'lock')];
    const holder = spawn('flock', [...lock, 'unshare', '--net', '--pid', '--fork', 'sh', '-ec', SET_UP]);
    const closed = once(holder, 'close');
    let errors = '';
    holder.stderr.on('data', (data: Buffer) => (errors += data.toString()));
    await Promise.race([once(holder.stdout, 'data'), closed]);
    if (holder.exitCode !== null) throw new Error(`The lab did not start. ${errors || `Another run uses ${LAB}.`}`);
    return new Network(holder, closed);
  }

  /** Killing the child that it returns kills the command too, unless that has changed its user. */
  spawn(command: readonly string[], cwd = '/'): ChildProcessWithoutNullStreams {
    if (this.holder.exitCode !== null || this.holder.signalCode !== null) throw new Error("The lab's network is down.");
    const namespaces = `/proc/${this.holder.pid}/ns`;
    const enter = [`--net=${namespaces}/net`, `--pid=${namespaces}/pid_for_children`];
    return spawn('nsenter', [...enter, 'setpriv', '--pdeathsig=KILL', ...command], { cwd });
  }

  async close(): Promise<void> {
    this.holder.stdin.end();
    await this.closed;
  }
}
