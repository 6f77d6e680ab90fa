import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export interface Release {
  tag: string;
  kubeVersion: string;
}

export const FROM: Release = { tag: 'v2.29.1', kubeVersion: '1.33.4' };
export const TO: Release = { tag: 'v2.30.0', kubeVersion: '1.34.3' };

/** The lab's sources, and the checkout of kplan that holds them. */
export const KIT = import.meta.dirname;
export const CHECKOUT = resolve(KIT, '../..');

/** Everything that the lab fetches, builds and writes is in this folder. */
export const LAB = resolve(process.env.KPLAN_LAB ?? '/var/cache/kplan-lab');
export const PARTS = join(LAB, 'parts');
export const GUEST_ROOT = join(PARTS, 'root');
export const ANSIBLE_BIN = join(PARTS, 'ansible/bin');
export const PYTHON = join(ANSIBLE_BIN, 'python3');
export const COLLECTIONS = join(PARTS, 'collections/lib/python3.12/site-packages');
export const UPSTREAM = join(PARTS, 'kubespray.git');
export const BIN = join(LAB, 'bin');
export const LOGS = join(LAB, 'logs');

/** What is built from the lab's sources, and is built again when they change. */
export const BUILT = join(LAB, 'built');
export const DISKS = join(BUILT, 'disks');
export const MIRROR = join(BUILT, 'mirror');
export const STATES = join(BUILT, 'states');
export const SSH_KEY = join(BUILT, 'key');

/** The only folder that the controller can write. */
export const WORK = join(LAB, 'work');
export const REPOSITORY = join(WORK, 'repository');
export const KUBESPRAY = join(WORK, 'kubespray');
export const INVENTORY = join(REPOSITORY, 'inventory/lab');

/** In TEST-NET-1, and only inside the lab's own network namespace. */
export const GATEWAY = '192.0.2.1';
export const MIRROR_HOST = `${GATEWAY}:5000`;

/** The nodes of the inventory, such as `node1`. */
export const NODES: readonly string[] = [
  ...new Set(readFileSync(join(KIT, 'inventory/hosts.ini'), 'utf8').match(/^node[1-4]\b/gm)),
];

export function numberOf(node: string): string {
  return node.slice('node'.length);
}

export function addressOf(node: string): string {
  return `192.0.2.1${numberOf(node)}`;
}
