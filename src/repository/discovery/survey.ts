import { homedir } from 'node:os';
import { belongsToUpstream, isKubespray } from '../files/kubespray-folder.js';
import {
  fromRoot,
  kindOf,
  withParents,
  namesIn,
  orElse,
  under,
  type Place,
  type RepositoryTree,
} from '../files/paths.js';
import { CONFIG_FILES, holdsEverything } from '../files/root.js';

/** A folder that may be an inventory. */
export interface SurveyedFolder {
  path: string;
  /** The files that may list hosts. */
  files: string[];
  hasGroupVars: boolean;
}

/** What one walk over a repository finds, by names alone. */
export interface Survey {
  folders: SurveyedFolder[];
  kubesprayFolders: string[];
  /** Makefiles, scripts, Dockerfiles, Compose and CI files. */
  scripts: string[];
  requirements: string[];
  ansibleConfigs: string[];
  kplanConfigs: string[];
  /** READMEs and other notes, the top ones first. They give hints, and never a pin. */
  notes: string[];
}

interface Visit {
  path: string;
  depth: number;
  /** The path from the Kubespray checkout that it lies in, with a closing slash. */
  inKubespray?: string;
}

/** Outside git the working folder may be no project at all, so the walk is shorter there. */
function reachIn(place: Place, inGit: boolean): { depth: number; folders: number } {
  if (inGit) return { depth: 12, folders: 100_000 };
  const below = holdsEverything(place.root) ? 0 : place.root === homedir() ? 4 : 6;
  return { depth: withParents(fromRoot('.', place) ?? '').length - 1 + below, folders: 20_000 };
}

const NEVER_ENTERED =
  /^(?:group_vars|host_vars|roles|node_modules|ansible_collections|site-packages|__pycache__|credentials|artifacts|molecule)$/;
const HIDDEN_BUT_ENTERED =
  /^\.(?:github|gitea|forgejo|gitlab|gitlab-ci|ci|circleci|woodpecker|buildkite|devcontainer|kubespray)$/;
const BACKUP = /(?:~|\.(?:bak|backup|orig|old|rej|example|sample|dist|tpl|tmpl|tftpl|j2|md|rst|txt))(?:\.\d+)?$/i;
const SCRIPT =
  /\.(?:sh|bash|zsh|mk|make|just)$|(?:^|\.)(?:(?:gnu)?makefile|justfile|dockerfile|containerfile|jenkinsfile|earthfile)(?:[.-]|$)|^\.env(?:rc)?$/i;
const YAML_SCRIPT =
  /compose|taskfile|pipeline|gitlab-ci|^\.(?:drone|woodpecker|travis)|^(?:cloudbuild|buildspec|ci)\./i;
const CI_FOLDER =
  /(?:^|\/)(?:\.(?:github|gitea|forgejo|gitlab|gitlab-ci|circleci|woodpecker|buildkite)|\.?ci|pipelines?)\//;
const NOTE = /^readme(?:\.\w+)?$|(?:kubespray|install|setup|upgrade|deploy).*\.(?:md|rst|adoc)$/i;
const MOST_NOTES = 20;
const YAML = /\.ya?ml$/;
const HOSTS_FILE = /^[^.][^.]*$|^[^.].*\.(?:ini|ya?ml|json|cfg|hosts|inv)$|^(?:hosts|inventory)\./;

function mayListHosts(name: string, path: string, hasGroupVars: boolean): boolean {
  return HOSTS_FILE.test(name) && (hasGroupVars || /host|inventor|\.ini$|kubespray[^/]*$/i.test(path));
}

function classify(survey: Survey, tree: RepositoryTree, folder: SurveyedFolder, name: string, key: string): void {
  const path = under(tree, folder.path, name);
  if (NOTE.test(name) && survey.notes.length < MOST_NOTES) survey.notes.push(path);
  if (BACKUP.test(name) && !/^hosts\.txt$/.test(name)) return;
  if (name === 'ansible.cfg') survey.ansibleConfigs.push(path);
  else if (CONFIG_FILES.includes(name)) survey.kplanConfigs.push(path);
  else if (YAML.test(name) && /requirements[^/]*(?:\/[^/]+)?$|(?:collections|galaxy)\.ya?ml$/.test(key)) {
    survey.requirements.push(path);
  } else if (SCRIPT.test(name) || (YAML.test(name) && (YAML_SCRIPT.test(name) || CI_FOLDER.test(key)))) {
    survey.scripts.push(path);
  } else {
    if (!name.includes('.') && tree.isExecutable(path)) survey.scripts.push(path);
    if (mayListHosts(name, key, folder.hasGroupVars)) folder.files.push(path);
  }
}

/** A collection that ansible-galaxy installed has a manifest. One without is the repository's own. */
function ownCollectionFiles(tree: RepositoryTree, folder: string): string[] {
  const below = (path: string): string[] =>
    kindOf(tree, path) === 'directory' && !tree.isLink(path)
      ? namesIn(tree, path).map((name) => under(tree, path, name))
      : [];
  return below(folder)
    .flatMap(below)
    .flatMap((collection) => {
      const files = below(collection);
      const isOwn =
        !files.some((file) => file.endsWith('/MANIFEST.json')) && !orElse(() => isKubespray(tree, collection), false);
      return isOwn
        ? [...files, ...below(under(tree, collection, 'meta'))].filter((file) =>
            /\/(?:requirements[^/]*|galaxy)\.ya?ml$/.test(file),
          )
        : [];
    });
}

function holdsKubespray(tree: RepositoryTree, folder: string, names: readonly string[]): boolean {
  return names.includes('roles') && orElse(() => isKubespray(tree, folder), false);
}

function isSkipped(name: string, inKubespray: string = ''): boolean {
  return NEVER_ENTERED.test(name) || name === '.git' || belongsToUpstream(inKubespray);
}

/** Undefined for a folder that is not entered. A link into the repository is met in its real place. */
function depthOf(
  tree: RepositoryTree,
  place: Place,
  { path, name }: { path: string; name: string },
  parent: number,
  most: number,
): number | undefined {
  if (parent >= most || (name.startsWith('.') && !HIDDEN_BUT_ENTERED.test(name))) return undefined;
  if (!tree.isLink(path)) return parent + 1;
  // One that leads out is looked at, and not walked.
  return fromRoot(tree.realPath(path), place) === undefined ? most : undefined;
}

export function surveyRepository(tree: RepositoryTree, place: Place, inGit: boolean): Survey {
  const survey: Survey = {
    folders: [],
    kubesprayFolders: [],
    scripts: [],
    requirements: [],
    ansibleConfigs: [],
    kplanConfigs: [],
    notes: [],
  };
  const reach = reachIn(place, inGit);
  const visits: Visit[] = [{ path: tree.locate(place.root), depth: 0 }];
  const nested: string[] = [];
  for (const visit of visits) {
    const names = namesIn(tree, visit.path);
    if (names.includes('pyvenv.cfg')) continue;
    if (holdsKubespray(tree, visit.path, names)) {
      survey.kubesprayFolders.push(visit.path);
      visit.inKubespray = '';
    }
    const folder: SurveyedFolder = { path: visit.path, files: [], hasGroupVars: names.includes('group_vars') };
    const key = fromRoot(visit.path, place) ?? '';
    if (key !== '' && names.includes('.git')) nested.push(key);
    for (const name of names) {
      const inKubespray = visit.inKubespray === undefined ? undefined : visit.inKubespray + name;
      if (name === 'ansible_collections')
        survey.requirements.push(...ownCollectionFiles(tree, under(tree, visit.path, name)));
      if (isSkipped(name, inKubespray)) continue;
      const path = under(tree, visit.path, name);
      const kind = kindOf(tree, path);
      if (kind === 'file') classify(survey, tree, folder, name, `${key}/${name}`);
      const depth =
        kind === 'directory' && visits.length < reach.folders
          ? depthOf(tree, place, { path, name }, visit.depth, reach.depth)
          : undefined;
      if (depth !== undefined) visits.push({ path, depth, inKubespray: inKubespray && `${inKubespray}/` });
    }
    if (folder.hasGroupVars || folder.files.length > 0) survey.folders.push(folder);
  }
  return nested.length === 0 ? survey : withoutForeignScripts(survey, nested, place);
}

/** A repository inside this one that holds no inventory is someone else's, and so are its pins and commands. */
function withoutForeignScripts(survey: Survey, nested: readonly string[], place: Place): Survey {
  const above = (path: string): string[] => withParents(fromRoot(path, place) ?? '');
  const withVariables = new Set(survey.folders.flatMap(({ path, hasGroupVars }) => (hasGroupVars ? above(path) : [])));
  const foreign = new Set(nested.filter((folder) => !withVariables.has(folder)));
  const isOwn = (file: string): boolean => !above(file).some((folder) => foreign.has(folder));
  return { ...survey, scripts: survey.scripts.filter(isOwn), requirements: survey.requirements.filter(isOwn) };
}
