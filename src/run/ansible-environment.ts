import { posix } from 'node:path';
import { relocateSshOptions } from '../ansible/arguments.js';
import type { Settings } from '../inventory/settings.js';
import { type AnsibleSettings, hasTrait } from '../knowledge/knowledge.js';
import { type Finding, finding } from '../findings/finding.js';
import { listWords } from '../model/words.js';
import type { AnsibleConfig } from '../repository/ansible-config.js';
import type { ClusterView } from '../repository/cluster.js';
import { leadingPin, type PlaybookFolder } from './playbook-folder.js';

/** Kubespray's own search paths must stay, and the command names the inventory. */
const KEPT_BY_KUBESPRAY = /^defaults\.(?:inventory|hostfile|roles_path|library)$/;
/** They are about other programs, or about how the output looks. */
const NO_EFFECT =
  /^(?:galaxy|colors|diff|callback_)|^defaults\.(?:callback_whitelist|cow|nocows|command_warnings)|\.scp_if_ssh$/;

type Relocate = (path: string) => string;

export interface PlaybookEnvironment {
  variables: Record<string, string>;
  findings: Finding[];
}

/** The value of one of Ansible's variables, with its paths spelled for another folder. */
export function relocateSetting(
  { paths }: AnsibleSettings,
  variable: string,
  value: string,
  relocate: Relocate,
): string {
  const path = (written: string): string => (/^$|^\$|^prompt$/.test(written) ? written : relocate(written));
  if (/^ANSIBLE_S(?:SH|FTP|CP)_(?:\w+_)?ARGS$/.test(variable)) return relocateSshOptions(value, path);
  if (variable === 'ANSIBLE_VAULT_IDENTITY_LIST')
    return value.replace(/(?<=^|[@,])\s*([^@,]+)(?=,|$)/g, (_, source: string) => path(source.trim()));
  return variable === 'ANSIBLE_CONFIG' || paths.includes(variable) ? value.split(':').map(path).join(':') : value;
}

/** It finds Kubespray's roles, so it was written for running Kubespray. */
function findsRoles({ file = '', settings }: AnsibleConfig, { tree }: ClusterView, folder: string): boolean {
  const roles = tree.realPath(posix.join(folder, 'roles'));
  const searched = settings.get('defaults.roles_path')?.split(':') ?? [];
  return searched.some(
    (path) => /^[\w.]/.test(path) && tree.realPath(posix.join(posix.dirname(file), path.trim())) === roles,
  );
}

/** The settings of a file that Ansible does not find by itself, and those that have no variable. `isWhole`: it is told the file. */
function asVariables(
  { file = '', settings }: AnsibleConfig,
  known: AnsibleSettings,
  isWhole: boolean,
  fromFolder: PlaybookFolder['fromFolder'],
): { variables: Record<string, string>; lost: string[] } {
  const fromFile = (path: string): string =>
    fromFolder(/^[/~]/.test(path) ? path : posix.join(posix.dirname(file), path.replace('{{CWD}}', '.')));
  const variables: Record<string, string> = {};
  const lost: string[] = [];
  for (const [name, value] of settings) {
    if (KEPT_BY_KUBESPRAY.test(name) || NO_EFFECT.test(name)) continue;
    const variable = Object.hasOwn(known.variables, name) ? known.variables[name] : undefined;
    if (variable === undefined) {
      if (!isWhole) lost.push(name.replace(/^.*\./, ''));
      continue;
    }
    const moved = relocateSetting(known, variable, value, fromFile);
    // Ansible reads a file's paths from that file's folder, but not those that it hands on as text.
    if (!isWhole || (moved !== value && !known.paths.includes(variable))) variables[variable] = moved;
  }
  return { variables, lost };
}

/**
 * Ansible loads only the ansible.cfg of the folder that it runs in, which is Kubespray's. The settings that the plan was
 * made with go along as environment variables, which outrank that file and leave the rest of it in force.
 */
export function playbookEnvironment(
  view: ClusterView,
  known: AnsibleSettings,
  { folder, fromFolder }: PlaybookFolder,
): PlaybookEnvironment {
  const { ansibleConfig: config, tree } = view;
  const result: PlaybookEnvironment = { variables: {}, findings: [] };
  if (!config) return result;
  const { file = '', environment } = config;
  const home = posix.dirname(file);
  const isCollection = leadingPin(view.pins)?.kind === 'galaxy';
  const { ANSIBLE_CONFIG: named, ...outranking } = environment;
  const isLoaded = file === '' || (folder !== undefined && tree.realPath(folder) === tree.realPath(home) && !named);
  const isWhole = isCollection || named !== undefined || (folder !== undefined && findsRoles(config, view, folder));
  if (!isLoaded && isWhole) result.variables.ANSIBLE_CONFIG = fromFolder(file);

  const { variables, lost } = isLoaded ? { variables: {}, lost: [] } : asVariables(config, known, isWhole, fromFolder);
  Object.assign(result.variables, variables);
  for (const [variable, value] of Object.entries(outranking))
    result.variables[variable] = relocateSetting(known, variable, value, fromFolder);
  if (lost.length > 0) {
    const message = `The playbook runs in Kubespray's folder, where Ansible does not load this ansible.cfg. The command passes its settings on, but not ${listWords(lost)}, for which kplan knows no environment variable.`;
    const remedy =
      "If the run needs that, add Kubespray's roles and library folders to roles_path and library here. The command then uses this file whole.";
    result.findings.push(finding('ansible-config-not-passed', { message, remedy, file }));
  }
  return result;
}

/** Whether Kubespray's own ansible.cfg keeps the facts from one command to the next. A collection has none, and a container loses them. */
export function keepsFacts(
  { pins, ansibleConfig }: ClusterView,
  { knowledge, release }: Settings,
  hasOwnConfig: boolean,
): boolean {
  const isOverridden = [...(ansibleConfig?.settings.keys() ?? [])].some((name) => name.includes('fact_caching'));
  const isFolder = !['galaxy', 'image'].includes(leadingPin(pins)?.kind ?? '');
  return isFolder && !isOverridden && !hasOwnConfig && hasTrait(knowledge, release, 'cachesFactsForADay');
}
