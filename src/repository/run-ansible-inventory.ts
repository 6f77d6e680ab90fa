import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { safeSources } from '../ansible/hosts/sources.js';
import { Cache } from '../model/cache.js';
import { LIMITS } from '../model/limits.js';
import { KplanError } from '../model/errors.js';
import type { ClusterView } from './cluster.js';

function listSource(
  source: string,
  paths: readonly string[],
  cwd: string,
  passwordFiles: readonly string[],
): Promise<string> {
  // `--export` keeps variables with their groups, so that the lines in `group_vars` still win where they should.
  const args = [...paths.map((path) => `--inventory=${resolve(cwd, path)}`), '--list', '--export'];
  args.push(...passwordFiles.map((file) => `--vault-password-file=${resolve(cwd, file)}`));
  // Otherwise a script that fails gives an empty inventory and exit status 0.
  const env = { ...process.env, ANSIBLE_INVENTORY_UNPARSED_FAILED: 'true', ANSIBLE_NOCOLOR: '1' };
  return new Promise((done, fail) => {
    const child = execFile(
      'ansible-inventory',
      args,
      { cwd, env, maxBuffer: LIMITS.fileBytes },
      (error, stdout, stderr) => {
        if (!error) return done(stdout);
        if (error.code === 'ENOENT') {
          const remedy = 'Install Ansible, or pass -i a file with saved `ansible-inventory --list` output.';
          return fail(new KplanError('missing-program', `ansible-inventory is not on PATH. ${remedy}`));
        }
        // Its own message can quote a line of a decrypted file.
        const cause = /^(?:ERROR!|\[ERROR\]:) (.*)/m.exec(stderr)?.[1] ?? 'it failed';
        const remedy = 'Run it yourself to see the details.';
        fail(
          new KplanError('ansible-inventory-failed', `ansible-inventory could not read ${source}: ${cause}\n${remedy}`),
        );
      },
    );
    child.stdin?.end();
  });
}

/** What `ansible-inventory` prints for each source. It runs their scripts and plugins, so only a flag leads here. */
export async function runAnsibleInventory(
  { tree, inventory: request }: ClusterView,
  cwd: string,
  passwordFiles: readonly string[],
): Promise<Map<string, string>> {
  const list = async (source: string): Promise<[string, string][]> => {
    const paths = safeSources({ tree, request, cache: new Cache() }, source, true);
    return paths ? [[source, await listSource(source, paths, cwd, passwordFiles)]] : [];
  };
  return new Map((await Promise.all(request.sources.map(list))).flat());
}
