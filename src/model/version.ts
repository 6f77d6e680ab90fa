export function withoutV(version: string): string {
  return version.replace(/^[vV](?=\d)/, '');
}

const parsed = new Map<string, readonly number[]>();

/** Remembered, because the search compares the same few hundred versions very many times. */
function numbersOf(version: string): readonly number[] {
  let numbers = parsed.get(version);
  if (!numbers) parsed.set(version, (numbers = (version.match(/\d+/g) ?? []).map(Number)));
  return numbers;
}

/** Orders by the numbers alone, so it also takes `1.30`, `v3.5.21` and `20.10`, which semver refuses. */
export function compareVersions(a: string, b: string): number {
  const left = numbersOf(a);
  const right = numbersOf(b);
  for (let index = 0; index < Math.max(left.length, right.length); index++) {
    const difference = (left[index] ?? 0) - (right[index] ?? 0);
    if (difference !== 0) return difference;
  }
  return 0;
}

/** `v1.32.8` gives `1.32`. For a Kubespray tag that is its line. */
export function minorOf(version: string): string {
  return numbersOf(version).slice(0, 2).join('.');
}

/** How many minors `to` lies above `from`; negative below, and infinite across majors. */
export function minorsBetween(from: string, to: string): number {
  const [fromMajor = 0, fromMinor = 0] = numbersOf(from);
  const [toMajor = 0, toMinor = 0] = numbersOf(to);
  return fromMajor === toMajor ? toMinor - fromMinor : (toMajor - fromMajor) * Infinity;
}

export function nextMinor(version: string): string {
  const [major = 0, minor = 0] = numbersOf(version);
  return `${major}.${minor + 1}`;
}

/** Sorted versions with each unbroken run of patches as one: `1.30.0 to 1.30.4`. */
export function versionRanges(versions: readonly string[]): string[] {
  const follows = (earlier: string | undefined, later: string | undefined): boolean =>
    earlier !== undefined && later === earlier.replace(/\d+$/, (patch) => String(Number(patch) + 1));
  const starts = versions.filter((version, index) => !follows(versions[index - 1], version));
  const ends = versions.filter((version, index) => !follows(version, versions[index + 1]));
  return starts.map((start, index) => (start === ends[index] ? start : `${start} to ${ends[index]}`));
}
