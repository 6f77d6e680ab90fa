import { isBlocking, type Verdict } from '../../../findings/finding.js';
import { describeState } from '../../../model/state.js';
import { capitalise, plural } from '../../../model/words.js';
import { countFindings, findingForMarkdown, shownFindings } from '../../../render/findings.js';
import { notCheckedForMarkdown } from '../../../render/not-checked.js';
import { markdownBlock, markdownCode, markdownTable, markdownText } from '../../../render/markdown.js';
import { componentsForMarkdown } from '../../../render/plan-markdown.js';
import { commandLine, describeVulnerabilities, isUnchanged } from '../../../render/plan-words.js';
import { plain } from '../../../render/terminal.js';
import type { ClusterReview, Review, ReviewFinding } from '../result.js';
import * as words from './words.js';

/** The first line of every review, by which a bot finds the comment to update. */
export const MARKER = '<!-- kplan-review -->';

/** GitHub refuses a comment of more than 65,536 characters. Bytes are counted, which is never fewer. */
const ROOM = { whole: 60_000, claims: 12_000, table: 12_000, list: 4000, findings: 16_000, text: 1500 };

const TITLES: Record<Verdict, string> = {
  pass: '✅ kplan review passed',
  fail: '❌ kplan review failed',
  incomplete: '⚠️ kplan review is incomplete',
};

function clip(text: string): string {
  return text.length > ROOM.text ? `${text.slice(0, ROOM.text)}...` : text;
}

/** As many of the parts as fit, and a line that counts the rest. */
function fit(parts: readonly string[], room: number, rest: (count: number) => string): string[] {
  let used = 0;
  const end = parts.findIndex((part) => (used += Buffer.byteLength(part) + 2) > room);
  return end === -1 ? [...parts] : [...parts.slice(0, end), rest(parts.length - end)];
}

function findingItem(finding: ReviewFinding): string {
  const { message, remedy = '', waiverReason, replacement } = words.withoutReplacement(finding);
  const short = {
    ...finding,
    message: clip(message),
    remedy: clip(remedy),
    waiverReason: waiverReason && clip(waiverReason),
  };
  if (!replacement) return findingForMarkdown(short);
  const block = markdownBlock(clip(replacement).split('\n').map(plain).join('\n'));
  return `${findingForMarkdown(short)}\n${block.replace(/^/gm, '  ')}`;
}

function findingList(findings: readonly ReviewFinding[], room: number): string {
  return fit(findings.map(findingItem), room, (count) => `- and ${count} more`).join('\n');
}

function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

function overview(clusters: readonly ClusterReview[]): string {
  const rows = clusters.map(({ name, change, before, after, findings }) => [
    markdownText(clip(name)),
    before ? markdownText(describeState(before)) : '',
    after ? markdownText(describeState(after)) : '',
    words.CHANGES[change],
    findings.some(isBlocking) ? `**${countFindings(findings)}**` : countFindings(findings),
  ]);
  const lines = markdownTable(['Cluster', 'Before', 'After', 'Change', 'Result'], rows).split('\n');
  return fit(lines, ROOM.table, (count) => `| and ${count} more | | | | |`).join('\n');
}

function clusterSection(cluster: ClusterReview, verbose: boolean): string {
  const { name, change, components, command } = cluster;
  const commandNote = words.describeCommand(cluster);
  const lines = words.listChanges(cluster, verbose).map((line) => `- ${markdownText(clip(line))}`);
  const own = words.ownFindings(cluster);
  const notes = verbose ? [] : own.filter(({ severity }) => severity === 'info');
  const basis = words.describeBasis(cluster);
  const changes = components.filter((each) => !isUnchanged(each)).length;
  return [
    `### ${markdownText(clip(name))}`,
    `${markdownText(words.describeMove(cluster, '→'))}.${basis ? ` The start is ${basis}.` : ''}`,
    findingList(shownFindings(own, verbose), ROOM.findings),
    lines.length > 0 && `What changes:\n\n${fit(lines, ROOM.table, (count) => `- and ${count} more`).join('\n')}`,
    cluster.vulnerabilities && `This run ${describeVulnerabilities(cluster.vulnerabilities)}.`,
    changes > 0 &&
      change !== 'added' &&
      folded(`${changes} of ${plural(components.length, 'component')} change`, componentsForMarkdown(components)),
    notes.length > 0 && folded(plural(notes.length, 'note'), findingList(notes, ROOM.list)),
    command &&
      `After merging, run:\n\n${markdownBlock(
        words
          .commandsOf(cluster)
          .map((each, _, all) => (all.length > 1 ? `(${commandLine(each)})` : commandLine(each)))
          .join('\n'),
        'sh',
      )}`,
    commandNote && markdownText(commandNote),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function claimsSection(review: Review): string {
  const claims = words.authorsClaims(review);
  if (claims.length === 0) return '';
  const items = claims.map(
    ({ message, remedy, file }) =>
      `- ${markdownCode(file ?? '')}: ${markdownText(clip([message, remedy].filter(Boolean).join(' ')))}`,
  );
  const kind = claims.some(({ severity }) => severity !== 'info') ? 'WARNING' : 'NOTE';
  const what = [
    ...new Set(
      claims.map(({ code }) =>
        code === 'waiver-added'
          ? 'waives findings'
          : code === 'catalog-changed'
            ? 'alters the catalog'
            : 'alters the record',
      ),
    ),
  ];
  const lines = [
    `[!${kind}]`,
    `**This change itself ${what.join(' and ')}.**`,
    '',
    ...fit(items, ROOM.claims, (count) => `- and ${count} more`),
  ];
  return lines.map((line) => `> ${line}`.trimEnd()).join('\n');
}

export function reviewForMarkdown(review: Review, verbose: boolean): string {
  const { verdict, base, head, notChecked } = review;
  const title = TITLES[verdict];
  const summary = words.describeVerdict(review);
  if (review.clusters.length === 0 && review.findings.length + notChecked.length === 0)
    return `${MARKER}\n**${title}:** ${summary}.`;
  const { general, clusters } = words.arranged(review);
  const top = [
    `${MARKER}\n## ${title}`,
    `${capitalise(summary)}.`,
    claimsSection(review),
    clusters.length > 1 && overview(words.failingFirst(review)),
    findingList(shownFindings(general, verbose), ROOM.findings),
  ].filter(Boolean);
  const unchecked = notCheckedForMarkdown(
    notChecked.map((each) => ({ ...each, message: clip(each.message) })),
    verbose,
  );
  const bottom = [
    unchecked.length > 0 &&
      `**Not checked**\n\n${fit(unchecked, ROOM.list, (count) => `- and ${count} more`).join('\n')}`,
    `<sub>Compared ${head ? markdownCode(head.commit.slice(0, 12)) : 'the work tree'} with the merge base ${markdownCode(base.commit.slice(0, 12))}.</sub>`,
  ].filter(Boolean);
  const room = ROOM.whole - Buffer.byteLength([...top, ...bottom].join('\n\n'));
  const sections = fit(
    clusters.map((cluster) => clusterSection(cluster, verbose)),
    room,
    (count) => `${plural(count, 'more cluster')} did not fit here. \`kplan review\` in a terminal shows all.`,
  );
  return [...top, ...sections, ...bottom].join('\n\n');
}

/** It replaces an earlier comment, which may have been green. */
export function failureForMarkdown(message: string): string {
  const block = markdownBlock(clip(message).split('\n').map(plain).join('\n'), 'text');
  return `${MARKER}\n## ⚠️ kplan could not review this change\n\nNothing was judged, so this is not a pass.\n\n${block}`;
}
