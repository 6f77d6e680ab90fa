import { nextMinor, withoutV } from '../../model/version.js';
import { type Release, variablesBehind, type VersionStep } from '../release.js';
import { type KubernetesSurvey, scalarText } from './kubernetes.js';

/** No Kubernetes minor has had more than 21 patches. */
const PATCHES = 31;

/** Evaluates every version variable, and at every patch those that depend on the Kubernetes version. */
export function extractVersions(
  { tables, resolvingMinors, at }: KubernetesSurvey,
  declared: readonly string[],
  templatedDefaults: Release['templatedDefaults'],
): Pick<Release, 'leadingVVariables' | 'versions' | 'floors'> {
  const atDefault = at(tables.defaultKubeVersion);
  const views = resolvingMinors.flatMap((minor) => [
    ...Array.from({ length: PATCHES }, (_, patch) => ({ from: `${minor}.${patch}`, view: at(`${minor}.${patch}`) })),
    ...(resolvingMinors.includes(nextMinor(minor)) ? [] : [{ from: `${nextMinor(minor)}.0`, view: undefined }]),
  ]);
  const result: ReturnType<typeof extractVersions> = { leadingVVariables: [], versions: {}, floors: {} };
  for (const name of declared.filter((each) => /_version(?:_required|_min_required)?$/.test(each))) {
    const varies = name === 'kube_version' || variablesBehind({ templatedDefaults }, name).includes('kube_version');
    const texts = varies ? views.map(({ view }) => scalarText(view?.(name))) : [scalarText(atDefault(name))];
    if (texts.some((text) => /^v\d/.test(text ?? ''))) result.leadingVVariables.push(name);
    const versions = texts.map((text) => (text && text !== '0' ? withoutV(text) : null));
    const steps = versions.flatMap((version, index): VersionStep[] =>
      version === (versions[index - 1] ?? null) ? [] : [[views[index]?.from ?? '', version]],
    );
    const first = steps[0]?.[1];
    // What follows every patch, as kube_version itself does, is no table.
    if (!first || steps.length >= PATCHES) continue;
    if (name.endsWith('_min_version_required'))
      result.floors[name.replace('_min_version_required', '_version')] = first;
    else if (name.endsWith('_version')) result.versions[name] = varies ? steps : first;
  }
  return result;
}
