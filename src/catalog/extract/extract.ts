import { isTemplate } from '../../ansible/jinja/render.js';
import { sameValue, toJson, type ValueMap } from '../../ansible/value.js';
import type { Release, ReleaseRef } from '../release.js';
import { downloadEntries, extractChecksums, extractDownloadUrls, findDownloadProblems } from './downloads.js';
import { extractEffects } from './effects/effects.js';
import { Evaluator } from './evaluator.js';
import { surveyKubernetes } from './kubernetes.js';
import { extractPlaybookTables } from './playbooks.js';
import { extractReads, readsOfValue } from './reads.js';
import { extractRequirements } from './requirements.js';
import { loadRoles } from './roles.js';
import { fingerprintOf, type SourceTree } from './source-tree.js';
import { extractVersions } from './versions.js';

export type ReleaseTables = Omit<Release, keyof ReleaseRef>;

/** Anything longer is a document rather than a setting. */
const LONGEST_LITERAL = 600;

function splitDefaults(names: readonly string[], values: ValueMap): Pick<Release, 'defaults' | 'templatedDefaults'> {
  const split: ReturnType<typeof splitDefaults> = { defaults: {}, templatedDefaults: {} };
  for (const name of names) {
    const value = values.get(name) ?? null;
    const json = /_checksums?$/.test(name) ? undefined : toJson(value);
    const text = JSON.stringify(json) as string | undefined;
    if (json !== undefined && text !== undefined && text.length <= LONGEST_LITERAL && !isTemplate(text))
      split.defaults[name] = json;
    else split.templatedDefaults[name] = readsOfValue(value).filter((read) => !read.includes('*'));
  }
  return split;
}

/** Everything that kplan knows of a release comes from here. Throws, with the reason, where the tree cannot be read. */
export function extractTables(source: SourceTree): ReleaseTables {
  const roles = loadRoles(source);
  const { values } = roles;
  const names = [...values.keys()].sort();
  const { defaults, templatedDefaults } = splitDefaults(names, values);
  const survey = surveyKubernetes(new Evaluator(new Map([...values, ...downloadEntries(values)])), values);
  const disputed = roles.definitions.flatMap(([name, value]) => (sameValue(value, values.get(name)) ? [] : name));
  return {
    fingerprint: fingerprintOf(source),
    ...survey.tables,
    downloadProblems: findDownloadProblems(survey, values),
    downloadUrls: extractDownloadUrls(survey, names),
    ...extractPlaybookTables(source),
    ...extractVersions(survey, names, templatedDefaults),
    ...extractChecksums(survey, values, templatedDefaults),
    requirements: extractRequirements(source),
    roleVars: [...roles.roleVars].sort(),
    disputedDefaults: [...new Set(disputed)].sort(),
    ...extractReads(source, roles),
    defaults,
    templatedDefaults,
    effects: extractEffects(
      source,
      roles,
      Object.keys(templatedDefaults).filter((name) => !name.endsWith('_checksums')),
    ),
  };
}

export function galaxyVersion(source: SourceTree): string | undefined {
  return /^version: *["']?(\d+\.\d+\.\d+)/m.exec(source.get('galaxy.yml')?.text ?? '')?.[1];
}
