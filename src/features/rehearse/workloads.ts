import { fieldOf, sameValue, toText, type Value } from '../../ansible/value.js';
import { parseYaml } from '../../ansible/yaml.js';
import type { RenderedFile } from './driver.js';

const WORKLOAD = /^kind: (?:DaemonSet|Deployment|StatefulSet|Pod)$/m;

/** By the workload's name, what its pods are made from. */
function podTemplates({ path, content }: RenderedFile): Map<string, Value> {
  const documents = /^manifest |\.ya?ml$/.test(path) ? content.split(/^---\n/m) : [];
  const workloads = documents.filter((each) => WORKLOAD.test(each)).map((each) => parseYaml(each, path).value);
  return new Map(
    workloads.map((workload) => [
      toText(fieldOf(workload, 'metadata', 'name')),
      fieldOf(workload, 'kind') === 'Pod' ? workload : fieldOf(workload, 'spec', 'template'),
    ]),
  );
}

/** Kubernetes replaces the pods of a workload whose template changes, with no handler to show for it. */
export function podsReplaced(was: RenderedFile, now: RenderedFile): string[] {
  const old = podTemplates(was);
  return [...podTemplates(now)].flatMap(([name, template]) =>
    old.has(name) && !sameValue(old.get(name)!, template) ? `${name} pods` : [],
  );
}
