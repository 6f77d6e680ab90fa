import { findingForTerminal } from '../../../render/findings.js';
import { notCheckedForTerminal } from '../../../render/not-checked.js';
import { renderTable } from '../../../render/table.js';
import { joinSections, plain, wrap, type Terminal } from '../../../render/terminal.js';
import type { Diagnosis } from '../diagnose.js';
import { headline, hostTable, lookLine, movedSentence, shownOf, whereFailed } from './words.js';

const COLOURS = { failed: 'red', finished: 'green', unfinished: 'yellow' } as const;

export function diagnosisForTerminal(diagnosis: Diagnosis, terminal: Terminal, verbose: boolean = false): string {
  const { outcome, lastTask, look, advice, resume, notChecked } = diagnosis;
  const { paint, width } = terminal;
  const { failures, findings, slowest, leftOut } = shownOf(diagnosis, verbose);
  const { head, rows } = hostTable(diagnosis, verbose);
  const text = (words: string, lead: string = '  '): string => wrap(plain(words), width, lead);
  const titled = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [paint('bold', title), ...lines] : [];
  // Each line of an error has a mark before it, so that a CI system does not take it for a command of its own.
  const quoted = (line: string): string[] =>
    wrap(plain(line), width - 6)
      .split('\n')
      .map((part, at) => `  ${paint('dim', '|')} ${at > 0 ? '  ' : ''}${part}`);
  const moved = movedSentence(diagnosis);
  return joinSections([
    [
      text(headline(diagnosis), `${paint('bold', paint(COLOURS[outcome], outcome.toUpperCase()))}  `),
      ...failures.flatMap((failure, at) => [
        text(
          `${failure.task ? `"${failure.task}" ` : ''}${whereFailed(failure)}`,
          at === 0 ? '  Stopped at ' : '  And at ',
        ),
        ...(failure.message ? failure.message.split('\n').flatMap(quoted) : []),
        ...(failure.link && (at === 0 || verbose) ? [`  ${paint('dim', plain(failure.link))}`] : []),
      ]),
      ...(lastTask ? [text(`"${lastTask}"`, '  Last task ')] : []),
    ],
    titled(outcome === 'failed' ? 'Why' : 'Findings', [
      ...findings.map((finding) => findingForTerminal(finding, terminal)),
      ...(leftOut ? [`  ${paint('dim', leftOut)}`] : []),
      ...look.map((each, at) => `  ${at === 0 ? 'look at' : '       '}  ${plain(lookLine(each))}`),
    ]),
    rows.length === 0
      ? []
      : [
          renderTable([head.map((name) => paint('bold', name)), ...rows.map((row) => row.map(plain))], 2),
          ...(moved ? [text(moved)] : []),
        ],
    titled(
      'Slowest tasks',
      slowest.length > 0
        ? [
            renderTable(
              slowest.map((row) => row.map(plain)),
              2,
            ),
          ]
        : [],
    ),
    titled('How to go on', [
      ...advice.map((sentence) => (sentence.startsWith('Next: ') ? `  ${plain(sentence)}` : text(sentence))),
      ...resume.flatMap(({ why, line }) => [`  ${paint('dim', `# ${plain(why)}`)}`, `  ${plain(line)}`]),
    ]),
    notCheckedForTerminal(notChecked, terminal, verbose),
  ]);
}
