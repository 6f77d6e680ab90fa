export function plural(count: number, noun: string, nouns: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** `a, b and c`, or `a, b, c and 4 more` past `most`. */
export function listWords(words: readonly string[], most: number = 5, conjunction: string = 'and'): string {
  const shown = words.length > most + 1 ? [...words.slice(0, most), `${words.length - most} more`] : words;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} ${conjunction} ${shown.at(-1)}` : (shown[0] ?? '');
}

export function describePlace({ file, line }: { file?: string; line?: number }): string {
  if (file === '.') return 'this checkout';
  return file !== undefined && line !== undefined ? `${file}:${line}` : (file ?? '');
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Such as "7 days" or "1 h 30 min". */
export function describeMinutes(minutes: number): string {
  const [days, hours, rest] = [Math.floor(minutes / 1440), Math.floor((minutes % 1440) / 60), minutes % 60];
  const parts = [days && plural(days, 'day'), hours && `${hours} h`, rest && `${rest} min`];
  return parts.filter(Boolean).join(' ') || 'none';
}

/** What to do about a shallow clone. */
export const DEEPEN =
  'Fetch the whole history: `git fetch --unshallow`, `fetch-depth: 0` for actions/checkout, or `GIT_DEPTH: 0` in GitLab.';

export function describeBytes(bytes: number): string {
  return bytes < 1024 ** 3 ? `${Math.round(bytes / 1024 ** 2)} MiB` : `${(bytes / 1024 ** 3).toFixed(1)} GiB`;
}
