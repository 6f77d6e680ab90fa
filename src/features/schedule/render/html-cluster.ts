import { movesVersion, type Edit } from '../../../edit/edit.js';
import { isBlocking, type Finding } from '../../../findings/finding.js';
import { shellLine } from '../../../model/shell.js';
import { describeState } from '../../../model/state.js';
import { describePlace, listWords, plural } from '../../../model/words.js';
import { shownFindings } from '../../../render/findings.js';
import { describeComponent, describeEdit, describeVulnerabilities, isUnchanged } from '../../../render/plan-words.js';
import { findingsOfCluster, recentRuns, type ScheduledCluster, type Slot } from '../schedule.js';
import { describeWindow } from '../time/words.js';
import { html, type Content, type Markup } from './markup.js';
import * as words from './words.js';

export function badge(kind: string, text: string = kind): Markup {
  return html`<span class="badge ${kind}">${text}</span>`;
}

export function findingsForHtml(findings: readonly Finding[], verbose: boolean): Content {
  const items = shownFindings(findings, verbose).map((finding) => {
    const { code, severity, message, remedy, waived, waiverReason } = finding;
    const kind = waived ? 'waived' : severity;
    return html`<li class="${kind}">
      ${badge(kind)} <code>${code}</code> <code class="quiet">${describePlace(finding)}</code>
      <p>${message} ${remedy} ${waiverReason && `Waived: ${waiverReason}`}</p>
    </li>`;
  });
  return (
    items.length > 0 &&
    html`<ul class="findings">
      ${items}
    </ul>`
  );
}

function componentTable({ from, tag, kubeVersion, components }: Slot): Markup {
  const all = [
    { name: 'Kubespray', variable: '', from: from.tag, to: tag, pinned: false },
    { name: 'Kubernetes', variable: '', from: from.kubeVersion, to: kubeVersion, pinned: false },
    ...components,
  ];
  const changed = all
    .filter((component) => !isUnchanged(component))
    .map(
      (each) =>
        html`<tr>
          <th>${each.name}${each.pinned && ' (pinned)'}</th>
          <td>${each.from ?? 'unknown'}</td>
          <td>→ <b>${each.to ?? 'unknown'}</b></td>
        </tr>`,
    );
  const unchanged = all.filter(isUnchanged).map(describeComponent);
  return html`<div>
    <h5>Changes</h5>
    ${
      changed.length > 0 &&
      html`<table class="diff">
        ${changed}
      </table>`
    }
    ${unchanged.length > 0 && html`<p class="quiet">Unchanged: ${unchanged.join(', ')}</p>`}
  </div>`;
}

function editItem(edit: Edit): Markup {
  return html`<li>
    ${describeEdit(edit).replace(' -> ', ' → ')}
    <code class="quiet">${describePlace(edit)}</code>
    ${edit.commands?.map((argv) => html`<code>${shellLine(argv)}</code>`)}
    ${!movesVersion(edit) && html`<span class="quiet">${edit.reason}</span>`}
  </li>`;
}

function runSection(page: words.SchedulePage, cluster: ScheduledCluster, slot: Slot, anchor: string): Markup {
  const { apply, preflight, verify } = page.commandsOf(cluster, slot);
  const hold = words.describeHold(slot);
  const { zone } = cluster;
  return html`<section class="step" id="${anchor}-${slot.number}">
    <h4>Run ${slot.number}: ${words.describeEnd(slot)} ${words.marksOf(slot).map((mark) => badge(mark))}</h4>
    <p class="when">
      <time datetime="${zone.spell(slot.start)}" title="${slot.basis}">${words.describeTime(slot, zone)}</time>
      <span class="quiet">${zone.name}${hold && ` · waits for ${hold}`}</span>
    </p>
    ${slot.announced && slot.movedBy && html`<p class="quiet">It was announced for ${words.describeTime(slot.announced, zone)}.</p>`}
    ${slot.vulnerabilities && html`<p class="quiet">This run ${describeVulnerabilities(slot.vulnerabilities)}.</p>`}
    ${findingsForHtml(slot.findings, page.verbose)}
    <div class="columns">
      ${componentTable(slot)}
      <div>
        ${
          slot.edits.length > 0 &&
          html`<h5>Edits</h5>
            <ul class="edits">
              ${slot.edits.map(editItem)}
            </ul>`
        }
        <h5>Before</h5>
        ${[apply, preflight].map((command) => command && html`<code class="command">${command}</code>`)}
        <h5>Afterwards</h5>
        <code class="command">${verify}</code>
      </div>
    </div>
  </section>`;
}

export function findingBadges(cluster: ScheduledCluster): Content {
  const findings = findingsOfCluster(cluster);
  const blockers = findings.filter(isBlocking).length;
  const warnings = findings.filter(({ severity, waived }) => severity === 'warning' && !waived).length;
  return [
    blockers > 0 && badge('blocker', plural(blockers, 'blocker')),
    warnings > 0 && badge('warning', plural(warnings, 'warning')),
  ];
}

export function clusterForHtml(
  page: words.SchedulePage,
  cluster: ScheduledCluster,
  anchor: string,
  open: boolean,
): Markup {
  const { name, owner, slots, windows, shares, zone } = cluster;
  const facts = [
    `It is at ${words.describeStart(cluster)}: ${words.describePastEndOfLife(cluster)}.`,
    windows &&
      `Its own windows: ${windows.map((window) => describeWindow({ timezone: zone.name, ...window })).join('; ')}.`,
    shares.length > 0 && `It shares ${listWords(shares.map(({ description }) => description))} with other clusters.`,
  ];
  const gist = slots.length > 0 ? `${plural(slots.length, 'run')} to ${describeState(cluster.to)}` : 'nothing to run';
  return html`<details class="cluster" ${open && 'open'}>
    <summary>
      <h3>${name}</h3>
      <span class="quiet">${[owner, gist].filter(Boolean).join(' · ')}</span> ${findingBadges(cluster)}
    </summary>
    <p id="${anchor}">${facts.filter(Boolean).join(' ')}</p>
    ${recentRuns(cluster, page.schedule.start).map((run) => html`<p class="quiet">Run ${run.number}: ${words.describeFinished(run)}, ${words.describeInstant(run.end, zone)}. ${run.note}</p>`)}
    ${findingsForHtml(cluster.findings, page.verbose)} ${slots.map((slot) => runSection(page, cluster, slot, anchor))}
  </details>`;
}
