import { lstatSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '../../../model/limits.js';
import { isVault } from '../../../ansible/vault.js';
import { notChecked } from '../../../findings/finding.js';
import { findRemovedApi, removalsOfKind } from '../../../live/apis/removed.js';
import type { ManifestObject } from '../../../live/apis/scan-lines.js';
import { scanManifest } from '../../../live/apis/scan-manifest.js';
import { describeInput, readWhole, unreadableInput } from '../../../live/input.js';
import { asKplanError, KplanError } from '../../../model/errors.js';
import { decodeText, refuseConflictMarkers } from '../../../model/text.js';
import type { ApiEvidence } from './use.js';

const MANIFEST_NAME = /\.(ya?ml|json|j2|jinja2?|tpl|tmpl)$/i;
const SKIPPED = new Set(['.git', 'node_modules']);

function isFolder(path: string): boolean {
  try {
    return path !== '-' && statSync(path).isDirectory();
  } catch (error) {
    throw unreadableInput(path, error);
  }
}

/** Links to folders are followed last, so that a file is named by its own path where it has one. */
function filesUnder(top: string): string[] {
  const files: string[] = [];
  const visited = new Set<string>();
  const linked = [top];
  function visit(folder: string): void {
    const real = realpathSync(folder);
    if (visited.has(real)) return;
    visited.add(real);
    for (const name of readdirSync(folder).sort()) {
      const path = join(folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats?.isFile() && MANIFEST_NAME.test(name)) files.push(path);
      if (!stats?.isDirectory() || SKIPPED.has(name)) continue;
      if (lstatSync(path).isSymbolicLink()) linked.push(path);
      else visit(path);
    }
  }
  try {
    for (const folder of linked) visit(folder);
  } catch (error) {
    throw unreadableInput((error as NodeJS.ErrnoException).path ?? top, error);
  }
  return files;
}

function judgeObject(object: ManifestObject, file: string, evidence: ApiEvidence): void {
  const { apiVersion, kind, line } = object;
  const literal = (text: string | undefined): string | undefined => (text?.includes('{') ? undefined : text);
  const place = {
    source: 'manifest',
    namespace: literal(object.namespace),
    name: literal(object.name),
    file,
    line,
  } as const;
  const api = findRemovedApi(apiVersion, kind);
  if (api) return void evidence.uses.push({ api, ...place, conditional: object.conditional });

  const removals = removalsOfKind(kind);
  const undecided =
    literal(apiVersion) === undefined ? removals.length > 0 : kind.includes('{') && /v\d(alpha|beta)/.test(apiVersion);
  if (!undecided) return;
  const named = removals.filter((removal) => apiVersion.includes(removal.apiVersion));
  evidence.uses.push(...named.map((removal) => ({ api: removal, ...place, conditional: true })));
  if (named.length > 0) return;
  const message = `The API at ${file}:${line}, which a template decides. Render it, and pass the result to --manifests.`;
  evidence.notChecked.push(notChecked('manifest-not-checked', message, true));
}

async function readManifest(path: string, evidence: ApiEvidence, named: boolean): Promise<void> {
  const file = describeInput(path);
  const text = decodeText(await readWhole(path, LIMITS.fileBytes), file);
  if (!named && !isVault(text) && !/apiVersion|api_version/.test(text)) return;
  const { objects, brokenAt } = scanManifest(text);
  for (const object of objects) judgeObject(object, file, evidence);
  const why = isVault(text) ? 'encrypted' : text.trim() === '' ? 'empty' : undefined;
  if (why) evidence.notChecked.push(notChecked('manifest-not-checked', `Manifests in ${file}, which is ${why}.`, true));
  if (brokenAt === undefined) return;
  refuseConflictMarkers(text, file);
  throw new KplanError('invalid-yaml', `${file}:${brokenAt} is not valid YAML or JSON. Fix it, then try again.`);
}

/** A file that was named must be readable. One that merely lies in a named folder is listed as not checked. */
export async function readManifests(paths: readonly string[]): Promise<ApiEvidence> {
  const evidence: ApiEvidence = { uses: [], notChecked: [] };
  const skip = (message: string): number => evidence.notChecked.push(notChecked('manifest-not-checked', message, true));
  for (const path of new Set(paths)) {
    if (!isFolder(path)) {
      await readManifest(path, evidence, true);
      continue;
    }
    const files = filesUnder(path);
    if (files.length === 0) skip(`Manifests in ${path}, which holds no YAML, JSON or template files.`);
    for (const file of files) {
      try {
        await readManifest(file, evidence, false);
      } catch (error) {
        skip(asKplanError(error).message);
      }
    }
  }
  return evidence;
}
