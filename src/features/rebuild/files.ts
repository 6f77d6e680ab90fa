// The new cluster's folder. It stands alone, because a file that the old cluster reads cannot be migrated.
import { posix } from 'node:path';
import type { Definition } from '../../ansible/definition.js';
import { holdsSecret } from '../../ansible/secrets.js';
import { Encrypted, scalarsOf, toText, Unsafe, type Value } from '../../ansible/value.js';
import type { VarsFile } from '../../ansible/vars-files.js';
import { entryYaml, inlineYaml } from '../../edit/yaml-text.js';
import type { Settings } from '../../inventory/settings.js';
import type { FileTree } from '../../model/file-tree.js';
import { type EditedFile, Overlay } from '../../model/overlay.js';
import { decodeText } from '../../model/text.js';
import { SET_AT_RUN_TIME } from '../../repository/scripts/extra-vars.js';
import { asExtraVars } from '../../run/command.js';
import { hostsFile, hostVariables, type NewNames } from './hosts.js';

export interface NewFile {
  bytes: Buffer;
  /** The old cluster's files that its content comes from, by their real paths. */
  origins: string[];
  /** It is not a copy, but variables from the origins written anew. */
  isGenerated?: boolean;
}

export interface NewFiles {
  /** By path. */
  files: Map<string, NewFile>;
  hostsFile: string;
  /** What `-e` gets. */
  extraVars: string[];
  /** What could not be copied, as variables or files. */
  leftOut: string[];
}

/** A group or a host with another name could lead a path out of the folder. */
function isFileName(name: string): boolean {
  return /^\w[^/\\\0]*$/.test(name);
}

/** On one line, with the tags that `inlineYaml` refuses. */
function taggedYaml(value: Value): string {
  if (value instanceof Encrypted) return `!vault ${JSON.stringify(value.ciphertext)}`;
  if (value instanceof Unsafe) return `!unsafe ${JSON.stringify(value.text)}`;
  if (Array.isArray(value)) return `[${value.map(taggedYaml).join(', ')}]`;
  if (!(value instanceof Map)) return inlineYaml(value, 'double');
  return `{${[...value].map(([key, item]) => `${JSON.stringify(key)}: ${taggedYaml(item)}`).join(', ')}}`;
}

/** What was decrypted is never written as plain text, and SOPS signs a file as a whole. */
function canBeWritten({ secret, unreadable, value }: Definition): boolean {
  const isOfSops = (scalar: Value): boolean =>
    scalar instanceof Encrypted && !scalar.ciphertext.includes('$ANSIBLE_VAULT');
  return !secret && unreadable === undefined && !scalarsOf(value).some(isOfSops);
}

function variablesFile(all: readonly Definition[], title: string): NewFile[] {
  const definitions = [...new Map(all.map((each) => [each.name, each])).values()].filter(canBeWritten);
  const lines = definitions.flatMap(({ name, value }) =>
    scalarsOf(value).some((each) => each instanceof Encrypted || each instanceof Unsafe)
      ? `${inlineYaml(name)}: ${taggedYaml(value)}`
      : entryYaml(name, value),
  );
  const origins = [...new Set(definitions.flatMap(({ file }) => file ?? []))];
  return lines.length > 0
    ? [{ bytes: Buffer.from(`# ${title}\n${lines.join('\n')}\n`), origins, isGenerated: true }]
    : [];
}

function copyOf({ draft: { tree } }: Settings, { path = '', file = path }: VarsFile): NewFile {
  return { bytes: tree.read(path), origins: [file] };
}

/** Each group's files, in the order in which Ansible loads them. Where they come from several places, numbers keep it. */
function groupFiles(settings: Settings): [path: string, file: NewFile][] {
  const { tree, folders, topology } = settings.draft;
  const layers = [...new Map(folders.map(({ groups }) => [tree.realPath(groups.path), groups])).values()];
  const entries = layers.flatMap(({ path }) => (tree.kind(path) === 'directory' ? tree.list(path) : []));
  const names = new Set([...topology.groups.keys(), ...entries.map((entry) => entry.replace(/\.(?:ya?ml|json)$/, ''))]);
  const isLoaded = (name: string): boolean =>
    !settings.hasHosts || settings.variables.groups.has(name) || topology.groups.has(name);
  return [...names]
    .filter(isFileName)
    .filter(isLoaded)
    .flatMap((name) => {
      const inHostsFile = variablesFile(topology.groups.get(name)?.definitions ?? [], 'These stood in the hosts file.');
      const places = [
        inHostsFile.map((file): [string, NewFile] => [`${name}/hosts-file.yml`, file]),
        ...layers.map((layer) =>
          layer
            .filesFor(name)
            .filter(({ unread }) => unread !== 'a broken link')
            .map((each): [string, NewFile] => [posix.relative(layer.path, each.path!), copyOf(settings, each)]),
        ),
      ].filter((place) => place.length > 0);
      return places.flatMap((place, at) =>
        place.map(([path, file]): [string, NewFile] => {
          const inGroup = path.includes('/') ? path.slice(path.indexOf('/') + 1) : path;
          return [
            `group_vars/${places.length > 1 ? `${name}/${String(at + 1).padStart(2, '0')}-${inGroup}` : path}`,
            file,
          ];
        }),
      );
    });
}

/** They are written anew and never copied: a file that is not read could give a new host the address of an old one. */
function hostFiles(settings: Settings, names: NewNames): [path: string, file: NewFile][] {
  return [...names]
    .filter(([, name]) => isFileName(name))
    .flatMap(([old, name]) =>
      variablesFile(hostVariables(settings, old, old !== name), `As for ${JSON.stringify(old)}.`).map(
        (file): [string, NewFile] => [`host_vars/${name}.yml`, file],
      ),
    );
}

/** `-e` of the repository's commands and of kplan's, for kplan.yaml. A secret stays where it is. */
function carryExtraVars(
  settings: Settings,
  folder: string,
  files: NewFiles['files'],
): Pick<NewFiles, 'extraVars' | 'leftOut'> {
  const leftOut: string[] = [];
  const loaded = settings.draft.extraVars;
  const extraVars = loaded.flatMap((each, at) => {
    if (each.path !== undefined) {
      const copied = [...files].find(([, { origins, isGenerated }]) => !isGenerated && origins[0] === each.file)?.[0];
      const path = copied ?? posix.join(folder, 'extra_vars', `${at + 1}-${posix.basename(each.path)}`);
      if (!copied) files.set(path, copyOf(settings, each));
      return `@${path}`;
    }
    return each.definitions.flatMap((definition) => {
      const { name, value } = definition;
      if (loaded.slice(at + 1).some(({ definitions }) => definitions.some((later) => later.name === name))) return [];
      if (canBeWritten(definition) && !holdsSecret(name, value) && !toText(value).includes(SET_AT_RUN_TIME))
        return asExtraVars(definition);
      leftOut.push(name);
      return [];
    });
  });
  return { extraVars, leftOut };
}

export function newFiles(settings: Settings, folder: string, names: NewNames, oldName: string): NewFiles {
  const hosts = hostsFile(settings, names, oldName);
  const own: [string, NewFile][] = [
    [hosts.name, { bytes: Buffer.from(hosts.text), origins: [], isGenerated: true }],
    ...groupFiles(settings),
    ...hostFiles(settings, names),
  ];
  const files = new Map(own.map(([path, file]) => [posix.join(folder, path), file]));
  const { extraVars, leftOut } = carryExtraVars(settings, folder, files);
  const copied = new Set([...files.values()].flatMap(({ origins }) => origins));
  const unread = settings.unreadFiles().flatMap(({ file = '' }) => (copied.has(file) ? [] : file));
  return { files, hostsFile: posix.join(folder, hosts.name), extraVars, leftOut: [...leftOut, ...unread] };
}

/** The files as if they were on disk, so that a finding names the line that the user will see. */
export function layOver(work: FileTree, files: ReadonlyMap<string, Pick<NewFile, 'bytes'>>): Overlay {
  const laid = [...files].map(([path, { bytes }]): [string, EditedFile] => [
    path,
    { bytes, text: decodeText(bytes, path), original: bytes, isNew: true, history: [] },
  ]);
  return new Overlay(work, new Map(laid));
}
