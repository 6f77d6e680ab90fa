import { appendFileSync, existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { blankDisks } from '../build/disk.js';
import { AS_NOBODY } from '../build/needs.js';
import { KIT, LOGS, MIRROR, MIRROR_HOST, NODES, PYTHON, REPOSITORY, STATES, WORK } from '../layout.js';
import { remove, run, say, waitUntil } from '../programs.js';
import { Controller } from './controller.js';
import { Guest } from './guest.js';
import { clearJournal, REQUESTS } from './journal.js';
import { Network } from './network.js';

/** The stages of one run of the runbook. `interrupted` is inside kubeadm's upgrade, and `halfway` before the worker's batch. */
export type State = 'installed' | 'interrupted' | 'halfway' | 'upgraded';

/** What a saved state holds of the controller's folder. The rest is temporary. */
const SAVED = ['repository', 'kubespray', 'fact-cache', 'key', 'kubeconfig', 'journal.jsonl', 'requests.jsonl'];

export function isSaved(state: State): boolean {
  return existsSync(join(STATES, state));
}

/** The nodes, the mirror and the controller. */
export class Lab extends Controller {
  private guests: Guest[] = [];

  static async open(): Promise<Lab> {
    const network = await Network.open();
    const server = [PYTHON, '-B', join(KIT, 'rig/serve_mirror.py'), MIRROR, ...MIRROR_HOST.split(':')];
    const mirror = network.spawn([...AS_NOBODY, ...server]);
    mirror.stdout.on('data', (lines: Buffer) => appendFileSync(REQUESTS, lines));
    mirror.stderr.on('data', (lines: Buffer) => appendFileSync(join(LOGS, 'mirror.log'), lines));
    return new Lab(network);
  }

  /** They are asked to stop, so that qemu leaves their disks in order. Emulated nodes take much of the machine. */
  async stopNodes(): Promise<void> {
    await Promise.all(this.guests.splice(0).map((guest) => guest.stop()));
  }

  private async reset(): Promise<void> {
    await this.stopNodes();
    remove(WORK);
    for (const folder of [REPOSITORY, join(WORK, 'tmp')]) mkdirSync(folder, { recursive: true });
    clearJournal();
  }

  private async startGuests(state?: State): Promise<void> {
    this.guests = await Promise.all(NODES.map((node) => Guest.start(this.network, node, state)));
  }

  /** A node's clock stands still while it is paused or saved. */
  private async setClocks(): Promise<void> {
    await Promise.all(NODES.map((node) => this.runOn(node, `date --set=@${Math.ceil(Date.now() / 1000)}`)));
  }

  /** Boots nodes that have nothing installed, and forgets every saved state. `furnish` fills the controller's folder. */
  async boot(furnish: () => void): Promise<void> {
    await this.reset();
    remove(STATES);
    blankDisks();
    furnish();
    await this.startGuests();
    for (const node of NODES) {
      const isUp = async (): Promise<boolean> =>
        (await this.startOn(node, 'test -S /run/warm-python').ended).status === 0;
      await waitUntil(`${node} has booted`, isUp);
    }
  }

  async load(state: State): Promise<void> {
    say(`loading the state "${state}"`);
    await this.reset();
    // The copies get new times, or Ansible would drop the cached facts after a day.
    run(['cp', '--archive', '--no-preserve=timestamps', ...SAVED, WORK], join(STATES, state));
    await this.startGuests(state);
    await this.setClocks();
  }

  /** All nodes are paused first, so that they are saved at one moment. */
  async save(state: State): Promise<void> {
    say(`saving the state "${state}"`);
    const [folder, draft] = [join(STATES, state), join(STATES, 'draft')];
    await Promise.all(this.guests.map((guest) => guest.pause()));
    for (const path of [folder, draft]) remove(path);
    mkdirSync(draft, { recursive: true });
    run(['cp', '-a', ...SAVED, draft], WORK);
    await Promise.all(this.guests.map((guest) => guest.save(state)));
    renameSync(draft, folder);
    await Promise.all(this.guests.map((guest) => guest.resume()));
    await this.setClocks();
  }

  async close(): Promise<void> {
    await this.stopNodes();
    await this.network.close();
  }
}
