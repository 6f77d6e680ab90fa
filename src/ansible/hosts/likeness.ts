import { posix } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { FileTree } from '../../model/file-tree.js';

/** Such as `hosts.yml.example`, kept where the real file is generated or not committed. */
export function isTemplateName(path: string): boolean {
  return /\.(?:example|sample|dist|j2|tpl|tmpl|tftpl|template)$/.test(path);
}

const NAMES_A_GROUP =
  /^[ \t]*\[(?:kube[-_]|k8s[-_]|etcd)|(?<![\w-])(?:kube[-_](?:node|master|control[-_]plane)|k8s[-_]cluster)["']?[ \t]*:/m;

export function isPlaybook(text: string): boolean {
  return /^(?!#|---|%)\S.*/m.exec(text)?.[0].startsWith('- ') === true;
}

/** `isNested`: it lies in a subfolder of the source, where only its content tells. */
export function mayBeHostsFile(tree: FileTree, file: string, isNested: boolean = false): boolean {
  const name = posix.basename(file);
  if (isTemplateName(name) || /\.(?:tf|tfvars|tfstate|hcl)(?:\.\w+)?$/.test(name)) return false;
  const text = legacyHookDecode(tree.read(file));
  if (isPlaybook(text)) return false;
  // A script beside group_vars writes the hosts file far more often than it is one.
  if (text.startsWith('#!'))
    return (
      /^(?:hosts?|inventory)(?:\.\w+)?$/.test(name) ||
      (text.includes('--list') && (!isNested || text.includes('hostvars')))
    );
  const isNamedSo = /host|invent|\.ini$/i.test(name);
  if (isNested && /^(?:\$ANSIBLE_VAULT|.GITCRYPT)/.test(text)) return /^(?:hosts?|inventory)\b/.test(name);
  return isNamedSo || NAMES_A_GROUP.test(text) || /^(?:plugin:|\$ANSIBLE_VAULT|.GITCRYPT)/m.test(text);
}
