import { type Edit, movesVersion } from '../edit/edit.js';
import type { ComponentChange } from '../inventory/components.js';
import { shellLine } from '../model/shell.js';
import { describePlace } from '../model/words.js';

import type { Run } from '../run/run.js';
import { byFirstRun } from './causes.js';
import { findingForMarkdown, shownFindings } from './findings.js';
import { notCheckedForMarkdown } from './not-checked.js';
import { markdownBlock, markdownCode, markdownTable, markdownText } from './markdown.js';
import { planTable } from './plan-table.js';
import * as words from './plan-words.js';
import { describeSettings } from './setting-words.js';

export function planForMarkdown(page: words.PlanPage): string {
  const { plan, today, verbose } = page;
  const { start } = plan;
  const { head, rows } = planTable(plan);
  const endOfLife = (day: string | null): string[] => [words.describeEndOfLife(day, today) ?? []].flat();
  const cells = rows.map((row, index) =>
    row.map(({ text, changed }, column) =>
      changed && index > 0 && column > 0 ? `**${markdownText(text)}**` : markdownText(text),
    ),
  );
  const facts = [
    `Cluster: ${words.describeCluster(plan)}`,
    `Kubespray: ${words.describeRelease(start.release)} (${start.tagOrigin.description})`,
    [
      `Kubernetes: ${start.kubeVersion} (${start.kubeVersionOrigin.description})`,
      ...endOfLife(plan.endOfLife.from),
    ].join(', '),
    `Start: ${words.describeStart(plan)}`,
    ...describeSettings(plan.change?.settings ?? [], false).map((line) => `Pending: ${line}`),
    ...(plan.runs.length > 0
      ? [[`Target: Kubernetes ${plan.to.kubeVersion}`, ...endOfLife(plan.endOfLife.to)].join(', ')]
      : []),
  ];
  const findings = verbose ? plan.runs.map((run) => run.findings) : byFirstRun(plan.runs);
  const next = words.nextStep(page);
  return [
    `# Upgrade plan: ${markdownText(words.clusterName(plan))}`,
    `**${markdownText(words.describeCost(plan).replace(/\.$/, ''))}. ${words.describePlanVerdict(plan)}**`,
    next && `Next: ${[next.words, markdownCode(next.command ?? '')].filter(Boolean).join(' ')}`,
    next && `To try run 1 in Ansible without nodes: ${markdownCode(page.hints.rehearse)}`,
    facts.map((fact) => `- ${markdownText(fact)}`).join('\n'),
    plan.runs.length > 0 && markdownTable(head, cells),
    shownFindings(plan.findings, verbose).map(findingForMarkdown).join('\n'),
    ...plan.runs.flatMap((run, index) => runSection(page, { ...run, findings: findings[index]! }, index)),
    '## Not checked',
    notCheckedForMarkdown(words.notCheckedOf(plan), verbose).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function componentsForMarkdown(components: readonly ComponentChange[]): string {
  const rows = components.map((component) => {
    const { name, from, to, pinned } = component;
    const after = words.isUnchanged(component) ? 'unchanged' : `**${markdownText(to ?? 'unknown')}**`;
    return [name, markdownText(from ?? 'unknown'), pinned ? `${after} (pinned)` : after];
  });
  return markdownTable(['Component', 'From', 'To'], rows);
}

export function editForMarkdown(edit: Edit): string {
  const reason = !movesVersion(edit) ? `. ${markdownText(edit.reason)}` : '';
  const commands = edit.commands?.length ? `, with ${markdownCode(edit.commands.map(shellLine).join(' && '))}` : '';
  return `- ${markdownCode(describePlace(edit))}: ${markdownText(words.describeEdit(edit)).replace('-&gt;', '→')}${commands}${reason}`;
}

function runSection({ plan, verbose }: words.PlanPage, run: Run, index: number): string[] {
  return [
    `## Run ${index + 1}: ${markdownText(words.describeRun(run))}`,
    shownFindings(run.findings, verbose).map(findingForMarkdown).join('\n'),
    componentsForMarkdown(run.components),
    run.vulnerabilities ? `Security: ${words.describeVulnerabilities(run.vulnerabilities)}.` : '',
    run.edits.length > 0 ? `Edits:\n\n${run.edits.map(editForMarkdown).join('\n')}` : '',
    run.releaseNotes.length > 0
      ? `Release notes: ${run.releaseNotes.map((url) => `[${url.split('/').at(-1)}](${url})`).join(', ')}`
      : '',
    `Ansible: ${markdownCode(words.describeAnsible(run.release))}`,
    markdownBlock(words.commandLine(run.command), 'sh'),
    markdownText((index === 0 && words.commandNote(plan, run)) || ''),
  ];
}
