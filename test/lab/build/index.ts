import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, BUILT, CHECKOUT, FROM, KIT, LOGS, TO } from '../layout.js';
import { makeOnce, put, remove, say } from '../programs.js';
import { ACCELERATOR_FILE, findAccelerator } from './accelerator.js';
import { buildDisk } from './disk.js';
import { addFiles, type Checksums, CHECKSUMS_FILE } from './mirror-files.js';
import { addImages } from './mirror-images.js';
import { addPackages } from './mirror-packages.js';
import { checkNeeds } from './needs.js';
import { fetchParts, kubernetesProgram } from './parts.js';
import { versionsOf } from './versions.js';

/** The disks, the mirror and the saved states come from these sources, and are out of date when one changes. */
function recipe(): string {
  const files = ['build', 'guest', 'inventory', 'stand-ins']
    .flatMap((folder) => readdirSync(join(KIT, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  const texts = [...files.sort(), join(KIT, 'workload.yaml')].map((path) => readFileSync(path, 'utf8'));
  return JSON.stringify([FROM, TO, texts]);
}

function buildMirror(): void {
  const checksums: Checksums = {};
  for (const versions of [FROM, TO].map(versionsOf)) {
    addFiles(versions, checksums);
    addImages(versions);
  }
  addPackages();
  put(CHECKSUMS_FILE, `${JSON.stringify({ lab_checksums: checksums }, null, 2)}\n`);
}

function linkPrograms(): void {
  remove(BIN);
  mkdirSync(BIN);
  symlinkSync(process.execPath, join(BIN, 'node'));
  symlinkSync(join(CHECKOUT, 'bin/kplan.js'), join(BIN, 'kplan'));
  for (const name of ['kubectl', 'kubeadm']) symlinkSync(kubernetesProgram(TO.kubeVersion, name), join(BIN, name));
}

/** Vitest calls it once, before the scenarios. It starts no node. */
export default function buildLab(): void {
  // The controller and the mirror read all of it as nobody.
  process.umask(0o022);
  fetchParts(checkNeeds().clone);
  makeOnce(BUILT, recipe(), () => {
    buildDisk();
    buildMirror();
    // A saved state loads only under the accelerator that saved it, so the choice is kept.
    put(ACCELERATOR_FILE, findAccelerator());
  });
  linkPrograms();
  mkdirSync(LOGS, { recursive: true });
  say(`the nodes run under ${readFileSync(ACCELERATOR_FILE, 'utf8')}, and the logs are in ${LOGS}`);
}
