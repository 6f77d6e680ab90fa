import { readShipped } from '../../../model/package-root.js';
import { describeState } from '../../../model/state.js';
import { differencesOf, hasDifferences, type Schedule, type ScheduledCluster } from '../schedule.js';
import { badge, clusterForHtml, findingBadges, findingsForHtml } from './html-cluster.js';
import { timelineForHtml } from './html-timeline.js';
import { type Content, html, Markup } from './markup.js';
import { describeAnnouncement, rowsOfDifferences } from './moves.js';
import * as words from './words.js';

/** A longer list starts folded. */
const MOST_UNFOLDED = 5;
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

function clusterTable({ clusters }: Schedule, anchorOf: (cluster: ScheduledCluster) => string): Markup {
  const rows = clusters.map(
    (cluster) =>
      html`<tr>
        <th><a href="#${anchorOf(cluster)}">${cluster.name}</a> ${findingBadges(cluster)}</th>
        <td class="wide">${cluster.wave}</td>
        <td class="wide">${cluster.owner}</td>
        <td><span class="whole">${describeState(cluster.from)}</span> ${badge(cluster.standing)}</td>
        <td class="wide whole">${describeState(cluster.to)}</td>
        <td class="wide number">${cluster.slots.length}</td>
        <td class="whole">${cluster.finish === undefined ? 'no run' : cluster.zone.dayAt(cluster.finish - 1)}</td>
        <td class="number">${words.countPastEndOfLife(cluster)}</td>
      </tr>`,
  );
  return html`<table class="clusters">
      <thead>
        <tr>
          <th>Cluster</th>
          <th class="wide">Wave</th>
          <th class="wide">Owner</th>
          <th>Now at</th>
          <th class="wide">Target</th>
          <th class="wide number">Runs</th>
          <th>Done on</th>
          <th class="number">Days past <abbr title="end of life">EOL</abbr></th>
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
    <p class="quiet">${words.explainEndOfLife(clusters)}</p>`;
}

function differenceSection(schedule: Schedule): Content {
  const differences = differencesOf(schedule);
  if (!differences || !hasDifferences(differences)) return false;
  const rows = rowsOfDifferences(differences, schedule).map(
    ([cluster, run, was, now, by = '', why]) =>
      html`<tr>
        <th>${cluster}, run ${run}</th>
        <td>${was === '-' ? was : html`<s>${was}</s>`}</td>
        <td>${now}</td>
        <td>${badge('moved', by)} ${why}</td>
      </tr>`,
  );
  return html`<section id="moved">
    <h2>Since it was announced</h2>
    <table class="clusters">
      <thead>
        <tr>
          <th>Run</th>
          <th>Announced</th>
          <th>Now</th>
          <th>Why</th>
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
  </section>`;
}

function rulesSection(schedule: Schedule): Markup {
  const { costs, rules, start, finish = start } = schedule;
  const pair = (term: string, text: string): Markup =>
    html`<dt>${term}</dt>
      <dd>${text}</dd>`;
  const dayOf = (instant: number): string => words.describeFinish(instant, rules.zone);
  const without = costs
    .filter(({ finishWithout }) => dayOf(finishWithout) !== dayOf(finish))
    .map(({ constraint, finishWithout }) => pair(words.describeConstraint(constraint, rules), dayOf(finishWithout)));
  return html`<div class="columns">
    <section>
      <h2>Rules</h2>
      <dl>${words.describeRules(schedule).map(([label, text]) => pair(label, text))}</dl>
    </section>
    ${
      without.length > 0 &&
      html`<section>
        <h2>The finish without…</h2>
        <dl>${without}</dl>
      </section>`
    }
  </div>`;
}

/** One file with no script, which asks the network for nothing. */
export function scheduleForHtml(page: words.SchedulePage): string {
  const { schedule, verbose } = page;
  const { clusters } = schedule;
  const anchors = new Map(clusters.map((cluster, index) => [cluster, `cluster-${index + 1}`]));
  const anchorOf = (cluster: ScheduledCluster): string => anchors.get(cluster) ?? '';
  const differences = differenceSection(schedule);
  const isOpen = clusters.length <= MOST_UNFOLDED;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content="${new Markup(POLICY)}" />
        <title>Upgrade schedule</title>
        ${new Markup(`<style>${readShipped('schedule/page.css')}</style>`)}
      </head>
      <body>
        <header>
          <h1>Upgrade schedule</h1>
          <p class="headline">${words.describeHeadline(schedule)}</p>
          <p>
            ${words.describeFindingCounts(schedule)}.
            ${[...describeAnnouncement(schedule), ...words.describeOutlook(schedule)].join(' ')}
          </p>
          ${findingsForHtml(schedule.findings, verbose)}
        </header>
        <main>
          <section id="timeline" aria-label="Timeline">${timelineForHtml(schedule, anchorOf)}</section>
          ${differences}
          <section id="clusters" aria-label="Clusters">
            ${differences && html`<h2>Clusters</h2>`}${clusterTable(schedule, anchorOf)}
          </section>
          ${rulesSection(schedule)}
          <section>
            <h2>Runs by cluster</h2>
            ${clusters.map((cluster) => clusterForHtml(page, cluster, anchorOf(cluster), isOpen))}
          </section>
          <section>
            <h2>Not checked</h2>
            <ul>
              ${schedule.notChecked.map(({ message }) => html`<li>${message}</li>`)}
            </ul>
          </section>
        </main>
      </body>
    </html>`.source;
}
