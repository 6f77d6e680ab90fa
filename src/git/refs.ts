import { KplanError } from '../model/errors.js';
import { DEEPEN } from '../model/words.js';
import { askGit, gitFailure } from './client.js';

async function answer(root: string, args: readonly string[]): Promise<string | undefined> {
  const result = await askGit(root, args);
  if (/dubious ownership|not a git repository/.test(result.stderr)) throw gitFailure(root, result);
  return result.ok ? result.stdout.toString().trim() : undefined;
}

function commitOf(root: string, ref: string): Promise<string | undefined> {
  return answer(root, ['rev-parse', '--verify', '--quiet', `${ref}^{commit}`]);
}

export async function isShallow(root: string): Promise<boolean> {
  return (await answer(root, ['rev-parse', '--is-shallow-repository'])) === 'true';
}

async function unknownRef(root: string, flag: string, ref: string): Promise<KplanError> {
  const cause = `${flag} ${ref} is not a commit in this clone`;
  if (await isShallow(root)) return new KplanError('shallow-clone', `${cause}, which is shallow. ${DEEPEN}`);
  if (!/^\w[\w./-]*$/.test(ref)) return new KplanError('unknown-ref', `${cause}. Pass a branch, a tag or a commit.`);
  const isRemote = (await commitOf(root, `origin/${ref}`)) !== undefined;
  const remedy = isRemote
    ? `Pass origin/${ref}.`
    : `Check the name, or fetch it: git fetch origin ${ref.replace(/^origin\//, '')}`;
  return new KplanError('unknown-ref', `${cause}. ${remedy}`);
}

export function refuseOptionLike(flag: string, ref: string): void {
  if (!/^-|^$|[\x00-\x1f]/.test(ref)) return;
  throw new KplanError('usage', `${flag} ${JSON.stringify(ref)} is not a git ref. Pass a branch, a tag or a commit.`);
}

export async function resolveCommit(root: string, flag: string, ref: string): Promise<string> {
  const commit = await commitOf(root, ref);
  if (commit === undefined) throw await unknownRef(root, flag, ref);
  return commit;
}

/** Where the head left the base: what was merged into the base since then is no part of the change. */
export async function findMergeBase(root: string, base: string, head: string): Promise<string> {
  const commit = await answer(root, ['merge-base', base, head]);
  if (commit !== undefined) return commit;
  await resolveCommit(root, '--base', base);
  await resolveCommit(root, '--head', head);
  const cause = `${base} and ${head} have no commit in common`;
  if (await isShallow(root))
    throw new KplanError('shallow-clone', `${cause} in this clone, which is shallow. ${DEEPEN}`);
  throw new KplanError('no-merge-base', `${cause}. Pass --base the branch that the change will be merged into.`);
}

/** The newest commit of HEAD's that the main branch has too. A squash or a rebase replaces only those after it. */
export async function findForkPoint(root: string): Promise<string | undefined> {
  const names = ['HEAD', 'main', 'master']
    .map((name) => `refs/remotes/origin/${name}`)
    .concat('refs/heads/main', 'refs/heads/master');
  const existing = (await answer(root, ['for-each-ref', '--format=%(refname)', ...names]))?.split('\n');
  const main = names.find((name) => existing?.includes(name));
  return main && answer(root, ['merge-base', main, 'HEAD']);
}
