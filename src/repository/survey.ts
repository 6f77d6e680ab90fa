import { belongsToUpstream, isKubespray } from './kubespray-folder.js';
import { fromRoot, kindOf, orElse, under, type Place, type RepositoryTree } from './paths.js';
import { CONFIG_FILES } from './root.js';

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
}

interface Visit {
  path: string;
  depth: number;
  /** The path from the Kubespray checkout that it lies in, with a closing slash. */
  inKubespray?: string;
}

/** Outside git the working folder may be a home folder, so the walk is shorter there. */
const REACH = { inGit: { depth: 12, folders: 100_000 }, outsideGit: { depth: 6, folders: 10_000 } };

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
const YAML = /\.ya?ml$/;
const HOSTS_FILE = /^[^.][^.]*$|^[^.].*\.(?:ini|ya?ml|json|cfg|hosts|inv)$|^(?:hosts|inventory)\./;

function mayListHosts(name: string, path: string, hasGroupVars: boolean): boolean {
  return HOSTS_FILE.test(name) && (hasGroupVars || /host|inventor|\.ini$|kubespray[^/]*$/i.test(path));
}

function classify(survey: Survey, tree: RepositoryTree, folder: SurveyedFolder, name: string, key: string): void {
  const path = under(tree, folder.path, name);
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

export function surveyRepository(tree: RepositoryTree, place: Place, inGit: boolean): Survey {
  const survey: Survey = {
    folders: [],
    kubesprayFolders: [],
    scripts: [],
    requirements: [],
    ansibleConfigs: [],
    kplanConfigs: [],
  };
  const reach = inGit ? REACH.inGit : REACH.outsideGit;
  const visits: Visit[] = [{ path: tree.locate(place.root), depth: 0 }];
  for (const visit of visits) {
    const names = orElse(() => tree.list(visit.path), []);
    if (names.includes('pyvenv.cfg')) continue;
    if (names.includes('roles') && orElse(() => isKubespray(tree, visit.path), false)) {
      survey.kubesprayFolders.push(visit.path);
      visit.inKubespray = '';
    }
    const folder: SurveyedFolder = { path: visit.path, files: [], hasGroupVars: names.includes('group_vars') };
    const key = fromRoot(visit.path, place) ?? '';
    for (const name of names) {
      const inKubespray = visit.inKubespray === undefined ? undefined : visit.inKubespray + name;
      if (NEVER_ENTERED.test(name) || name === '.git' || belongsToUpstream(inKubespray ?? '')) continue;
      const path = under(tree, visit.path, name);
      const kind = kindOf(tree, path);
      if (kind === 'file') classify(survey, tree, folder, name, `${key}/${name}`);
      if (kind !== 'directory' || visit.depth >= reach.depth || visits.length >= reach.folders) continue;
      if (name.startsWith('.') && !HIDDEN_BUT_ENTERED.test(name)) continue;
      const isLink = tree.isLink(path);
      // A link into the repository is met in its real place. One that leads out is looked at, and not walked.
      if (isLink && fromRoot(tree.realPath(path), place) !== undefined) continue;
      const depth = isLink ? reach.depth : visit.depth + 1;
      visits.push({ path, depth, inKubespray: inKubespray && `${inKubespray}/` });
    }
    if (folder.hasGroupVars || folder.files.length > 0) survey.folders.push(folder);
  }
  return survey;
}
