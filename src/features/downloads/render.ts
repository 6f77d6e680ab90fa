import { describeState } from '../../model/state.js';
import { plural } from '../../model/words.js';
import { VERDICT_COLOURS, findingsForTerminal } from '../../render/findings.js';
import { notCheckedForTerminal } from '../../render/not-checked.js';
import { describeCopies } from '../../render/plan-words.js';
import { joinSections, plain, type Terminal, wrap } from '../../render/terminal.js';
import type { Downloads, RunDownloads } from './downloads.js';

/** Upstream's addresses, one a line, as the scripts in `contrib/offline` take them. */
export function plainList({ runs }: Downloads, kind: 'files' | 'images'): string[] {
  const all = runs.flatMap(({ files, images }) =>
    kind === 'files' ? files.map(({ upstreamUrl }) => upstreamUrl) : images.map(({ upstreamName }) => upstreamName),
  );
  return [...new Set(all)].map(plain);
}

function count(files: number, images: number): string {
  return `${plural(files, 'file')} and ${plural(images, 'image')}`;
}

function runForTerminal(run: RunDownloads, at: number, verbose: boolean, { paint }: Terminal): string[] {
  const files = [...new Map(run.files.map((file) => [file.url, file])).values()];
  const rows = [
    ...files.map((file) => ({ ...file, address: file.url, upstream: file.upstreamUrl })),
    ...run.images.map((image) => ({
      ...image,
      address: image.mirrorName ?? image.name,
      upstream: image.upstreamName,
      checksum: null,
    })),
  ];
  const lines = rows.flatMap(({ address, upstream, checksum, status, new: isNew }) => {
    const mark =
      status &&
      paint(
        status === 'present' ? 'green' : status === 'not-mirrored' ? 'dim' : 'red',
        `${status.replace('not-mirrored', 'not asked').padEnd(10)}  `,
      );
    const lead = `  ${isNew ? 'new' : '   '}  ${mark ?? ''}`;
    const details = verbose ? [upstream === address ? '' : `from ${upstream}`, checksum ?? ''].filter(Boolean) : [];
    return [
      lead + plain(address),
      ...details.map((text) => paint('dim', `         ${status ? ' '.repeat(12) : ''}${plain(text)}`)),
    ];
  });
  const title = paint('bold', `Run ${at + 1}: ${describeState(run)}`);
  return [
    `${title}   ${count(files.length, run.images.length)}, ${rows.filter((row) => row.new).length} new`,
    ...lines,
  ];
}

/** What the lists and the script have no room for. */
export function reportForTerminal(
  { findings, notChecked }: Downloads,
  verbose: boolean,
  terminal: Terminal,
): string[][] {
  return [findingsForTerminal(findings, verbose, terminal), notCheckedForTerminal(notChecked, terminal, verbose)];
}

export function downloadsForTerminal(result: Downloads, verbose: boolean, terminal: Terminal): string {
  const { runs, verdict, checked } = result;
  const { paint } = terminal;
  const title = `${paint('bold', plain(result.cluster))}   from ${describeState(result.from)}`;
  if (runs.length === 0)
    return joinSections([
      [title, 'The plan has no run, so nothing is fetched.'],
      ...reportForTerminal(result, verbose, terminal),
    ]);
  const total = `${plural(runs.length, 'run')}: ${count(plainList(result, 'files').length, plainList(result, 'images').length)} in all.`;
  const outcome = {
    pass: checked ? 'The mirror has them all.' : '',
    fail: 'The mirror is not ready.',
    incomplete: checked ? 'Not all could be checked.' : 'The list may be incomplete.',
  }[verdict];
  const hints = [
    ...(verbose ? [] : ['--verbose adds sources and checksums']),
    '--format script copies them',
    ...(checked ? [] : ['--check asks the mirror']),
  ];
  return joinSections([
    [title, paint('dim', wrap(plain(describeCopies(result.kubespray)), terminal.width, 'Read: '))],
    ...runs.map((run, at) => runForTerminal(run, at, verbose, terminal)),
    ...reportForTerminal(result, verbose, terminal),
    [
      `${paint('bold', total)} ${paint(VERDICT_COLOURS[verdict], outcome)}`.trimEnd(),
      paint('dim', `${hints.join('; ')}.`),
    ],
  ]);
}
