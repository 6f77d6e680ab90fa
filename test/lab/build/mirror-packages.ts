import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { BUILT, MIRROR } from '../layout.js';
import { put, remove, run } from '../programs.js';
import { SERVED_DEBS } from './parts.js';

/** An empty package in two versions. The second asks for a reboot, as a new kernel does. */
export const UPDATED_PACKAGE = 'lab-update';

function addUpdatedPackage(folder: string, version: number): void {
  const source = join(BUILT, UPDATED_PACKAGE);
  const fields = [
    `Package: ${UPDATED_PACKAGE}`,
    `Version: ${version}`,
    'Architecture: all',
    'Maintainer: kplan',
    'Description: Something for an OS update to update',
  ];
  put(join(source, 'DEBIAN/control'), `${fields.join('\n')}\n`);
  if (version > 1) put(join(source, 'DEBIAN/postinst'), '#!/bin/sh\ntouch /run/reboot-required\n', 0o755);
  run(['dpkg-deb', '--build', '-Zgzip', source, folder]);
  remove(source);
}

export function addPackages(): void {
  const folder = join(MIRROR, 'apt');
  cpSync(SERVED_DEBS, folder, { recursive: true });
  for (const version of [1, 2]) addUpdatedPackage(folder, version);
  put(join(folder, 'Packages'), run(['dpkg-scanpackages', '--multiversion', '.'], folder));
}
