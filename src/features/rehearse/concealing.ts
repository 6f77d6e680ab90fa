import { hasLookup } from '../../ansible/jinja/render.js';
import { maskFile } from '../../ansible/masking.js';
import { valueIfKnown } from '../../ansible/reading.js';
import { secretsIn } from '../../ansible/secrets.js';
import { scalarsOf, toText } from '../../ansible/value.js';
import { parseYaml } from '../../ansible/yaml.js';
import type { Settings } from '../../inventory/settings.js';
import { attempt } from '../../model/errors.js';
import { revealsNothing, starOut, STARS } from '../../model/secret-shapes.js';

/** `path` is that of a rendered file, and `reads` are the variables that went into the text. */
export type Conceal = (text: string, path?: string, reads?: readonly string[]) => string;

/** In a selector, a toleration or an affinity, these fields name a label. */
const LABEL_FIELD = /(?<=^[ -]*)(?:key(?=: .*\n *operator: )|(?<=effect: \w+\n *)key(?=: )|topologyKey(?=: ))/gm;
const SHORT = 4;
const SECRET = 'kplanHidden';
const STAND_INS = { key: 'kplanLabel', topologyKey: 'kplanTopologyLabel' };

/** The masking takes any field that ends in `key` for a secret, so those of labels get another name meanwhile. */
function maskManifest(text: string, path: string): string {
  const renamed = text.replace(LABEL_FIELD, (name) => STAND_INS[name as keyof typeof STAND_INS]);
  return Object.entries(STAND_INS).reduce(
    (masked, [name, standIn]) => masked.replaceAll(standIn, name),
    maskFile(renamed, path),
  );
}

/** A setting may take one field of a file of secrets, so each value in it counts, as JSON, YAML or `name=value`. */
function partsOf(text: string): string[] {
  const parsed = attempt(() => parseYaml(text, 'a lookup').value, 'invalid-yaml');
  const fields = parsed instanceof Map || Array.isArray(parsed) ? secretsIn('', scalarsOf(parsed), true) : [];
  const values = [...text.matchAll(/^[^=\n]{1,100}=[ \t]*["']?(.*?)["']?\r?$/gm)].map(([, value = '']) => value);
  return [text, ...fields, ...values.filter((value) => !revealsNothing(value))];
}

/** The whole word, so that a short secret does not star out a letter wherever it stands. */
function asWord(text: string): RegExp {
  return new RegExp(`(?<![A-Za-z\\d])${text.replace(/[^A-Za-z\d]/g, '\\$&')}(?![A-Za-z\\d])`, 'g');
}

/**
 * Stars out what a rendered file or a failure shows of the inventory's secrets, even plain words and base64. A very short
 * one could be anything, so it is starred out only where `reads` shows that it may have gone in.
 */
export function concealer(sides: readonly Settings[], lookedUp: readonly string[]): Conceal {
  const secrets = sides.flatMap((settings) =>
    settings.names().flatMap((name) =>
      settings.read(name, settings.clusterHosts).flatMap((reading) => {
        const value = valueIfKnown(reading) ?? reading.definition?.value ?? null;
        const texts = name.endsWith('_version') ? [] : secretsIn(name, value, reading.secret);
        return texts.map((text) => ({ name, text }));
      }),
    ),
  );
  const lookups = sides.flatMap((side) =>
    side.names().filter((name) => side.definitions(name).some(({ value }) => hasLookup(toText(value)))),
  );
  const fromLookups = lookedUp.flatMap(partsOf);
  const all = [
    ...secrets,
    ...fromLookups.flatMap((text) =>
      text.trim().length < SHORT ? lookups.map((name) => ({ name, text })) : { name: '', text },
    ),
  ].flatMap(({ name, text }) =>
    text.split('\n').map((line) => ({ name, line: line.trim(), isWhole: line.trim() === text.trim() })),
  );
  const lines = [...new Set(all.flatMap(({ line }) => (line.length >= SHORT ? line : [])))].sort(
    (a, b) => b.length - a.length,
  );
  const short = all.filter(({ line, isWhole }) => isWhole && line !== '' && line.length < SHORT);
  const isEncoded = (run: string): boolean => lines.some((line) => Buffer.from(run, 'base64').includes(line));
  return (text, path, reads = []) => {
    const spellings = lines.flatMap((line) => [
      line,
      line.replaceAll("'", "''"),
      JSON.stringify(line).slice(1, -1),
      encodeURIComponent(line),
    ]);
    // First what is known, because a rule of shape may star out only a secret's start. A word keeps the YAML valid.
    const hidden = [
      ...spellings,
      ...short.flatMap(({ name, line }) => (reads.includes(name) ? asWord(line) : [])),
    ].reduce<string>((masked, spelling) => masked.replaceAll(spelling, SECRET), text);
    const known = (path === undefined ? starOut(hidden) : maskManifest(hidden, path)).replaceAll(SECRET, STARS);
    return known.replace(/[A-Za-z\d+/]{6,}={0,2}/g, (run) => (isEncoded(run) ? STARS : run));
  };
}
