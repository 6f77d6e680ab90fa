import type { Definition } from '../../ansible/definition.js';
import { renderValue, TemplateError, variablesIn } from '../../ansible/jinja/render.js';
import { isUnknown } from '../../ansible/reading.js';
import { sameValue, toText } from '../../ansible/value.js';
import { managesComponent } from '../../catalog/components.js';
import type { Catalog, Release } from '../../catalog/release.js';
import type { Cause } from '../../edit/describe.js';
import { makeChanges } from '../../edit/make-changes.js';
import { rewriteTemplates } from '../../edit/rewrite-templates.js';
import { setVersion } from '../../edit/set-version.js';
import { isUsedBySome } from '../../inventory/components.js';
import type { Settings } from '../../inventory/settings.js';
import { hasTrait } from '../../knowledge/knowledge.js';
import { compareVersions, withoutV } from '../../model/version.js';
import type { Editor } from './editor.js';

function lostLeadingV(older: Release, release: Release): Set<string> {
  return new Set(older.leadingVVariables.filter((name) => !release.leadingVVariables.includes(name)));
}

function lastWithLeadingV(catalog: Catalog, release: Release): Release {
  const older = catalog.refs
    .filter((ref) => ref.released)
    .findLast((ref) => compareVersions(ref.line, release.line) <= 0 && catalog.load(ref.tag).leadingV);
  return older ? catalog.load(older.tag) : release;
}

/** The version of an add-on that is off may be the repository's own, such as a chart's. */
function isIdle(name: string, settings: Settings): boolean {
  const { release, knowledge } = settings;
  const kind = knowledge.components.find(({ variable }) => variable === name);
  // One release refuses a v wherever it is, and a checksum is looked up even for what is not used.
  const isTested = !release.leadingV && !hasTrait(knowledge, release, 'leavesVersionsUntested');
  if (!kind || isTested || release.checksumNeeds.some(({ variable }) => variable === name)) return false;
  const switches = (kind.usedWhen ?? []).map((use) => (typeof use === 'string' ? use : use[0]));
  return !isUsedBySome(kind, settings) && !switches.some((each) => settings.read(each).some(isUnknown));
}

/** Spells component pins as the run's release does. Only v2.28 checks; later releases fail in obscure ways. */
export function editLeadingV(editor: Editor): void {
  const { release, knowledge } = editor.settings;
  const wronglyWritten = (name: string, text: string): boolean =>
    release.leadingV
      ? /^\d/.test(text) && release.leadingVVariables.includes(name) && managesComponent(release, name)
      : /^v\d/i.test(text) && lostLeadingV(lastWithLeadingV(knowledge.catalog, release), release).has(name);
  const readingsOf = (name: string): ReturnType<Settings['read']> =>
    editor.settings.read(name, editor.settings.clusterHosts);
  const names = editor.settings
    .names()
    .filter((name) => /_version(_|$)/.test(name) && name !== 'kube_version' && !isIdle(name, editor.settings));
  // Sources first: a pin that is a template of another may need nothing once that one is fixed.
  const depth = (name: string): number => readingsOf(name)[0]?.reads.length ?? 0;
  for (const name of names.sort((a, b) => depth(a) - depth(b))) {
    for (const { hosts } of readingsOf(name)) {
      const [reading] = editor.settings.read(name, hosts);
      if (reading?.status !== 'known' || !wronglyWritten(name, toText(reading.value))) continue;
      const { definition } = reading;
      const wanted = (release.leadingV ? 'v' : '') + withoutV(toText(reading.value));
      const reason = `${release.tag} takes ${name} only ${release.leadingV ? 'with' : 'without'} a leading v`;
      const cause: Cause = { code: 'version-leading-v', severity: 'blocker', reason };
      const byHand = {
        variable: name,
        file: definition.file,
        line: definition.line,
        remedy: `${release.leadingV ? 'Add' : 'Remove'} the v by hand.`,
      };
      editor.attempt(cause, byHand, (settings) => setVersion(settings, reading, definition, wanted, cause));
    }
  }
}

/** Makes templates that interpolate a version, such as a mirror's addresses, render as they did before. */
export function editTemplatesForLeadingV(editor: Editor, before: Settings): void {
  const { release } = editor.settings;
  if (!before.release.leadingV || release.leadingV) return;
  const lost = lostLeadingV(before.release, release);
  const reason = `Versions lose their leading v in ${release.tag}, and this value must render as before`;
  const cause: Cause = { code: 'templates-lose-leading-v', severity: 'blocker', reason };
  const rewrittenByUser = ({ name, value }: Definition): boolean => {
    const earlier = before.definitions(name);
    return earlier.length > 0 && !earlier.some((other) => sameValue(other.value, value));
  };
  const definitions = editor.settings.templates().filter(({ name }) => !lost.has(name));
  const changes = rewriteTemplates(definitions, (template) => restoreLeadingV(template, lost)).filter(
    ({ definition }) => !rewrittenByUser(definition),
  );
  const remedy = 'Put a literal v before each version that it interpolates.';
  const editable = changes.filter(({ definition }) => definition.syntax.kind !== 'fixed');
  for (const batch of [editable, ...changes.filter((change) => !editable.includes(change)).map((change) => [change])]) {
    if (!batch[0]) continue;
    const { name, file, line } = batch[0].definition;
    editor.attempt(cause, { variable: name, file, line, remedy }, (settings) => makeChanges(settings, batch, cause));
  }
}

const TAG = /([vV])?(\{\{.*?\}\}|\{%.*?%\})/gs;
const STRING_OR_NAME = /\((['"])v\1 ~ \w+\)|'[^']*'|"[^"]*"|(?<![\w.])[a-z_]\w*/gi;

/** Leaves alone what has a literal `v` before it or does not care about one, so that it can be done twice. */
export function restoreLeadingV(template: string, lost: ReadonlySet<string>): string {
  return template.replace(TAG, (whole, literalV: string | undefined, tag: string) => {
    if (literalV !== undefined || !variablesIn(tag).some((name) => lost.has(name))) return whole;
    if (/^\{\{-?\s*\w+\s*-?\}\}$/.test(tag)) return `v${tag}`;
    const [withV, bare] = ['v1.30.4', '1.30.4'].map((version) => renderWith(tag, lost, version));
    if (withV !== undefined && withV === bare) return whole;
    return tag.replace(STRING_OR_NAME, (token) => (lost.has(token) ? `('v' ~ ${token})` : token));
  });
}

function renderWith(tag: string, names: ReadonlySet<string>, version: string): string | undefined {
  try {
    return toText(renderValue(tag, { variable: (name) => (names.has(name) ? version : undefined) }));
  } catch (error) {
    if (error instanceof TemplateError) return undefined;
    throw error;
  }
}
