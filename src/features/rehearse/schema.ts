import { toJson, toText } from '../../ansible/value.js';
import { parseYaml } from '../../ansible/yaml.js';
import { finding, type Report, worstFirst } from '../../findings/finding.js';
import { groupBy } from '../../model/collections.js';
import { requireLate } from '../../model/late-libraries.js';
import { listWords } from '../../model/words.js';
import type { RenderedFile } from './driver.js';
import { hostsLike, type Reporting } from './failures.js';

interface Problem {
  keyword: string;
  instancePath: string;
  message: string;
}

type Model = new (manifest: object) => { validate(): void };

/** Undefined for a kind that is not built in. */
function modelOf(apiVersion: unknown, kind: unknown): Model | undefined {
  const name = `${String(apiVersion)}/${String(kind)}`;
  if (!/^(?:[a-z\d.]+\/)?v\w+\/[A-Z]\w+$/.test(name) || kind === 'CustomResourceDefinition') return undefined;
  return (requireLate(`kubernetes-models/${name}`) as Record<string, Model> | undefined)?.[String(kind)];
}

/** Only a value of the wrong type: the API server fills in a field that is missing or null, and drops an unknown one. */
function problemsOf(document: string, path: string): string[] {
  const { value } = parseYaml(document, path);
  if (!(value instanceof Map)) return [];
  const Model = modelOf(value.get('apiVersion'), value.get('kind'));
  try {
    if (Model)
      new Model(
        JSON.parse(JSON.stringify(toJson(value), (_, item: unknown) => item ?? undefined)) as object,
      ).validate();
    return [];
  } catch (error) {
    const { errors } = error as { errors?: Problem[] };
    if (!errors) throw error;
    const wrong = errors.filter(({ keyword }) => keyword === 'type');
    return wrong.map(
      ({ instancePath, message }) =>
        `${toText(value.get('kind') ?? '')} ${instancePath.slice(1).replaceAll('/', '.')} ${message}`,
    );
  }
}

/** Holds the rendered manifests of built-in kinds against Kubernetes' schema. */
export function validateManifests(files: readonly RenderedFile[], reporting: Reporting): Partial<Report> {
  const { after } = reporting;
  const manifests = files.filter(
    ({ path, content }) => /^manifest |\.ya?ml$/.test(path) && /^apiVersion:/m.test(content),
  );
  const findings = [...groupBy(manifests, ({ content }) => content).values()].flatMap((group) => {
    const [{ content, path, place }] = group;
    const problems = content.split(/^---\n/m).flatMap((document) => problemsOf(document, path));
    if (problems.length === 0) return [];
    const hosts = listWords(
      hostsLike(
        group.map(({ host }) => host),
        reporting,
      ),
      5,
    );
    return finding('rehearsal-invalid-manifest', {
      severity: group.some(({ isCertain }) => isCertain) ? 'blocker' : 'warning',
      message: `Kubernetes refuses ${path} (${place} in ${after.tag}) on ${hosts}: ${listWords(problems, 3)}.`,
      subject: path,
      upstream: place,
    });
  });
  return { findings: [...groupBy(worstFirst(findings), ({ subject }) => subject).values()].map(([first]) => first) };
}
