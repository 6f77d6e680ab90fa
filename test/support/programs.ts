import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

/** A clone of Kubespray with its tags. Tests that need one are skipped without it. */
export const KUBESPRAY_CLONE = process.env.KUBESPRAY_CLONE;

/** The path of a program, or undefined: tests that need it are then skipped. */
export function findProgram(name: string) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}
