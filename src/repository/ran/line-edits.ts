// The difference between two texts, as "@LINE,COUNT" for the lines that go and "+TEXT" for each that comes. It repeats no
// line of the earlier text, as a unified diff would.

const MOST_LINES = 40;

/** Undefined for texts that differ in many lines. */
export async function lineEdits(before: string, after: string): Promise<string | undefined> {
  const { diffArrays } = await import('diff');
  const parts = diffArrays(before.split('\n'), after.split('\n'), { maxEditLength: MOST_LINES });
  let line = 1;
  return parts
    ?.map(({ added, removed, count, value }) => {
      const start = line;
      if (!added) line += count;
      return added
        ? `@${start},0\n${value.map((text) => `+${text}\n`).join('')}`
        : removed
          ? `@${start},${count}\n`
          : '';
    })
    .join('');
}

export function applyLineEdits(before: string, edits: string): string {
  const lines = before.split('\n');
  for (const edit of edits.split(/(?<=\n)(?=@)/).reverse()) {
    const [place = '', ...added] = edit.slice(1, -1).split('\n');
    const [start = 1, count = 0] = place.split(',').map(Number);
    lines.splice(start - 1, count, ...added.map((text) => text.slice(1)));
  }
  return lines.join('\n');
}
