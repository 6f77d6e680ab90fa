import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { withoutCredentials } from '../../catalog/remote.js';
import { KplanError } from '../../model/errors.js';
import { STARS } from '../../model/secret-shapes.js';
import { shellWord } from '../../model/shell.js';
import { type Hidden, shown, splitHidden } from './hidden.js';
import { hiddenFor, type Need } from './needs.js';
import { mayBeUnverified, mirrorNameOf } from './registries.js';

const HEAD = `#!/usr/bin/env bash
# Written by kplan downloads. It needs curl and skopeo, and can be run again.
#
#   bash SCRIPT        fetch the files, and copy the images straight to the mirror
#   bash SCRIPT save   fetch the files, and save the images in $IMAGES_DIR, to carry both in
#   bash SCRIPT load   copy the saved images to the mirror
#
# $FILES_DIR is laid out as the mirror's web root. $SKOPEO_ARGS goes to each copy, as in --dest-cert-dir=DIR.
set -uo pipefail
mode=\${1:-copy}
FILES_DIR=\${FILES_DIR:-files}
IMAGES_DIR=\${IMAGES_DIR:-images}
read -ra options <<<"\${SKOPEO_ARGS:-}"
failures=0
case $mode in copy | save | load) ;; *) echo "Usage: $0 [save | load]" >&2 && exit 2 ;; esac

failed() {
  echo "FAILED: $1" >&2
  failures=$((failures + 1))
}

matches() { # FILE ALGORITHM:DIGEST
  local kind=\${2%%:*} sum
  [ -n "$2" ] || return 0
  if command -v "\${kind}sum" >/dev/null; then sum=$("\${kind}sum" <"$1"); else sum=$(shasum -a "\${kind#sha}" <"$1"); fi
  [ "\${sum%% *}" = "\${2#*:}" ]
}

file() { # UPSTREAM PATH CHECKSUM
  local target=$FILES_DIR/$2
  [ "$mode" != load ] || return 0
  [ -n "$3" ] || echo "The release has no checksum for $1" >&2
  if [ -s "$target" ] && matches "$target" "$3"; then return 0; fi
  echo "$1"
  if ! curl --fail --silent --show-error --location --globoff --retry 3 --create-dirs --output "$target.part" --url "$1"; then
    failed "$1"
  elif matches "$target.part" "$3"; then
    mv -- "$target.part" "$target" || failed "$1"
  else
    failed "$1 does not have the checksum $3"
  fi
  rm -f -- "$target.part"
}

image() { # UPSTREAM FOLDER [MIRROR [OPTION]]
  local from=docker://$1 to=docker://\${3:-}
  if [ "$mode" = load ]; then
    [ -n "\${3:-}" ] || return 0
    from=dir:$IMAGES_DIR/$2
  elif [ "$mode" = save ] || [ -z "\${3:-}" ]; then
    mkdir -p -- "$IMAGES_DIR"
    to=dir:$IMAGES_DIR/$2
  fi
  echo "$1"
  skopeo copy --quiet --all --preserve-digests --retry-times 3 "\${@:4}" \${options[@]+"\${options[@]}"} "$from" "$to" || failed "$1"
}
`;

const TAIL = `
[ "$failures" -eq 0 ] || { echo "$failures failed." >&2 && exit 1; }`;

const PATH_OF = `
path_of() { local path=\${1#*://}; path=\${path#*/}; printf '%s' "\${path%%[?#]*}"; }`;

/** From the mirror's web root. With no mirror the host comes first, as `wget -x` has it. Nothing leads out of the folder. */
function pathOf(url: string, upstreamUrl: string): string {
  const path = url.replace(url === upstreamUrl ? /^\w+:\/\// : /^\w+:\/\/[^/]*/, '').replace(/[?#].*/s, '');
  return posix.join('/', unescape(path)).slice(1);
}

function refuse({ name }: Need): KplanError {
  return new KplanError(
    'usage',
    `The address of ${name} holds a secret that is only a part of a variable, so a script cannot take it from the environment. Give the secret a variable of its own, in the vault, and keep the template that reads it outside.`,
  );
}

/** Spells the script's words. A secret is read from the environment, under the name of its variable. */
class Words {
  /** By the name in the environment. */
  readonly needed = new Map<string, { name: string; values: Set<string> }>();

  of(need: Need, text: string, hidden: readonly Hidden[]): string {
    const parts = splitHidden(text, hidden).filter((part) => part !== '');
    const open = parts.map((part) => (typeof part === 'string' ? part : STARS)).join('');
    if (shown(open, []) !== open) throw refuse(need);
    return parts.map((part) => (typeof part === 'string' ? shellWord(part) : this.#read(need, part))).join('');
  }

  #read(need: Need, { text, from }: Hidden): string {
    if (!from) throw refuse(need);
    const variable = `KPLAN_SECRET_${from.name.toUpperCase().replace(/\W/g, '_')}`;
    const known = this.needed.get(variable) ?? { name: from.name, values: new Set<string>() };
    this.needed.set(variable, known);
    // Hosts or runs that differ in it cannot share one name.
    if (known.values.add(text.replace(/^\w+:\/\//, '')).size > 1) throw refuse(need);
    return `"\${${variable}${from.lacksScheme ? '#*://' : ''}}"`;
  }
}

/** The algorithm names a program, so it is never taken on trust. */
function checksumOf(checksum: string | null): string {
  return /^(?:md5|sha(?:1|224|256|384|512)):[\da-f]+$/i.test(checksum ?? '') ? checksum!.toLowerCase() : '';
}

function lineFor(need: Need, words: Words): string {
  const [address, upstream] = [withoutCredentials(need.address), withoutCredentials(need.upstream)];
  const source = words.of(need, upstream, hiddenFor(need, need.upstream));
  if (need.kind === 'image') {
    const folder = shown(upstream, hiddenFor(need, need.upstream)).replace(/[^\w.-]/g, '_');
    const mirror = need.isMirrored ? [words.of(need, withoutCredentials(mirrorNameOf(need.source)), need.hidden)] : [];
    const option = need.isMirrored && mayBeUnverified(need.source) ? ['--dest-tls-verify=false'] : [];
    return ['image', source, folder, ...mirror, ...option].join(' ');
  }
  const [hidden, path] = [hiddenFor(need, need.address), pathOf(address, upstream)];
  const bare = address.replace(/[?#].*/s, '');
  const [host = ''] = /^\w+:\/\/[^/]*\/?/.exec(bare) ?? [];
  // A secret that begins in the host and goes on into the path is cut by the script itself.
  const isSplit = hidden.some(({ text }) => bare.includes(text) && !path.includes(text) && !host.includes(text));
  if (isSplit && host + path !== bare) throw refuse(need);
  const target = isSplit ? `"$(path_of ${words.of(need, bare, hidden)})"` : words.of(need, path, hidden);
  return ['file', source, target, shellWord(checksumOf(need.checksum))].join(' ');
}

export function downloadsScript(needs: readonly Need[]): string {
  const words = new Words();
  const filesFirst = needs.toSorted((a, b) => Number(a.kind === 'image') - Number(b.kind === 'image'));
  const lines = new Set(filesFirst.map((need) => lineFor(need, words)));
  const demands = [...words.needed].map(
    ([variable, { name }]) => `: "\${${variable}:?Set it to the value of ${name.replace(/\W/g, '_')}.}"`,
  );
  return [HEAD, ...(demands.length > 0 ? [...demands, PATH_OF, ''] : []), ...lines, TAIL].join('\n');
}
