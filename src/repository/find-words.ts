import { lineAt } from '../model/text.js';
import type { Layout } from './discovery/layout.js';
import { belongsToUpstream } from './files/kubespray-folder.js';
import { kindOf, namesIn, sniffText, under } from './files/paths.js';

const NOT_ENTERED = /^(?:\.git|\.kplan-runbook|\.terraform|\.?venv|node_modules|ansible_collections|site-packages)$/;
/** What Ansible, a shell or a provisioner reads, as against prose and data. */
const MAY_RUN = /\.(?:ya?ml|j2|sh|bash|mk|py|cfg|ini|tf|tpl|tftpl|tmpl)$|^[^.]+$/;
const MOST_FOLDERS = 20_000;

function ownFiles({ tree, place, kubesprayFolders }: Layout, notEntered: RegExp = NOT_ENTERED): string[] {
  const files: string[] = [];
  const folders: { path: string; inKubespray?: string }[] = [{ path: tree.locate(place.root) }];
  for (const folder of folders) {
    const above = kubesprayFolders.includes(folder.path) ? '' : folder.inKubespray;
    for (const name of namesIn(tree, folder.path)) {
      const [path, inKubespray] = [under(tree, folder.path, name), above === undefined ? undefined : above + name];
      if (notEntered.test(name) || tree.isLink(path) || inKubespray === 'roles' || belongsToUpstream(inKubespray ?? ''))
        continue;
      const kind = kindOf(tree, path);
      if (kind === 'file' && MAY_RUN.test(name)) files.push(path);
      if (kind === 'directory' && folders.length < MOST_FOLDERS)
        folders.push({ path, inKubespray: inKubespray && `${inKubespray}/` });
    }
  }
  tree.prefetch(files);
  return files;
}

function withoutComments({ tree }: Layout, file: string): string {
  return sniffText(tree, file).replace(/^\s*#.*/gm, (comment) => comment.replace(/#.*/, ''));
}

const NO_READER = new RegExp(
  `${NOT_ENTERED.source}|^(?:group_vars|host_vars|\\.kplan-(?:state|schedule)\\.yaml|kplan\\.ya?ml)$`,
);

/** Every word of the repository's own playbooks, roles and scripts. A hosts file sets variables, and reads none. */
export function wordsOfOwnCode(layout: Layout): Set<string> {
  const hostsFiles = new Set(layout.clusters.flatMap(({ inventory }) => inventory));
  return new Set(
    ownFiles(layout, NO_READER).flatMap((file) =>
      hostsFiles.has(file) ? [] : (withoutComments(layout, file).match(/\w+/g) ?? []),
    ),
  );
}

/** The repository's own files that hold one of these names as a whole word, each with the first such line. */
export function findWords(layout: Layout, words: readonly string[]): { file: string; line: number }[] {
  const pattern = new RegExp(`(?<![\\w-])(?:${words.join('|')})(?![\\w-]|\\.ya?ml)`, 'g');
  return ownFiles(layout).flatMap((file) => {
    const text = withoutComments(layout, file);
    const [first] = text.matchAll(pattern);
    return first ? { file, line: lineAt(text, first.index) } : [];
  });
}
