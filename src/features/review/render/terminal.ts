import { capitalise } from '../../../model/words.js';
import { findingForTerminal, notesNotShown, shownFindings, VERDICT_COLOURS } from '../../../render/findings.js';
import { notCheckedForTerminal } from '../../../render/not-checked.js';
import { breakCommand, labelled, labelledList } from '../../../render/plan-terminal.js';
import { commandLine, describeComponent, describeVulnerabilities, isUnchanged } from '../../../render/plan-words.js';
import { joinSections, plain, type Terminal, wrap } from '../../../render/terminal.js';
import type { ClusterReview, Review, ReviewFinding } from '../result.js';
import * as words from './words.js';

function findingLines(findings: readonly ReviewFinding[], verbose: boolean, terminal: Terminal): string[] {
  return shownFindings(findings, verbose).flatMap((finding: ReviewFinding) => [
    findingForTerminal(words.withoutReplacement(finding), terminal),
    ...(finding.replacement?.split('\n') ?? []).map(
      (line) => `${' '.repeat(11)}${terminal.paint('green', `+ ${plain(line)}`)}`,
    ),
  ]);
}

function clusterSection(cluster: ClusterReview, verbose: boolean, terminal: Terminal): string[] {
  const { name, change, components } = cluster;
  const commandNote = words.describeCommand(cluster);
  const { paint, width } = terminal;
  const basis = words.describeBasis(cluster);
  const changes = change === 'added' ? [] : components.filter((each) => !isUnchanged(each));
  return [
    `${paint('bold', plain(name))}   ${plain(words.describeMove(cluster, '->'))}`,
    ...(basis ? [labelled('Start', basis, terminal)] : []),
    ...labelledList('Changes', changes.map(describeComponent), terminal),
    ...words.listChanges(cluster, verbose).map((line) => wrap(plain(line), width, '  - ')),
    ...(cluster.vulnerabilities
      ? [labelled('Security', describeVulnerabilities(cluster.vulnerabilities), terminal)]
      : []),
    ...findingLines(words.ownFindings(cluster), verbose, terminal),
    ...words
      .commandsOf(cluster)
      .map(
        (command, at) =>
          `  ${paint('dim', (at === 0 ? 'Then run' : '').padEnd(11))}${breakCommand(commandLine(command), width, 13)}`,
      ),
    ...(commandNote
      ? [cluster.command ? labelled('', commandNote, terminal) : wrap(plain(commandNote), width, '  ')]
      : []),
  ];
}

export function reviewForTerminal(review: Review, verbose: boolean, terminal: Terminal): string {
  const { paint } = terminal;
  const claims = words.authorsClaims(review);
  const { general, clusters } = words.arranged(review);
  const verdict = paint(VERDICT_COLOURS[review.verdict], capitalise(review.verdict));
  return joinSections([
    [paint('bold', `${verdict}: ${words.describeVerdict(review)}.`)],
    claims.length > 0
      ? [
          paint('bold', 'Waivers, record entries and catalog data in this change'),
          ...findingLines(claims, true, terminal),
        ]
      : [],
    findingLines(general, verbose, terminal),
    ...clusters.map((cluster) => clusterSection(cluster, verbose, terminal)),
    [
      ...notCheckedForTerminal(review.notChecked, terminal, verbose),
      ...notesNotShown(words.ownFindings({ findings: words.allFindings(review) }), verbose, terminal),
    ],
  ]);
}
