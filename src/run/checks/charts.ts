import { type Finding, finding, notChecked } from '../../findings/finding.js';
import type { Transition } from '../../hazards/transition.js';
import { addonsSeen } from '../../inventory/installed.js';
import { minorsBetween } from '../../model/version.js';
import { listWords } from '../../model/words.js';
import type { SeenAddon, SeenChart } from '../../repository/evidence.js';
import type { CheckResult } from './check.js';
import { adviseSpan } from './ranges.js';

function nameOf({ release, name }: SeenChart): string {
  return `${release} (${name})`;
}

function judgeChart({ project, version }: SeenAddon, chart: SeenChart, { before, after }: Transition): Finding[] {
  const { constraint, allows } = chart;
  const [from, to] = [before.kubeVersion, after.kubeVersion];
  if (allows(to) !== false) return [];
  const isOld = allows(from) === false;
  // A chart that wants a later Kubernetes than the cluster has comes nearer to it.
  const isAhead =
    isOld && [1, 2, 3].some((more) => allows(to.replace(/\.(\d+)\./, (_, minor) => `.${Number(minor) + more}.`)));
  const hasRanges = project !== undefined && version !== undefined;
  return [
    finding('addon-requirement-broken', {
      severity: !isOld || (minorsBetween(from, to) > 0 && !isAhead) ? 'blocker' : 'warning',
      subject: chart.release,
      message: `The Helm release ${nameOf(chart)} declares kubeVersion ${constraint}, and ${from === to ? 'the cluster' : 'this run'} has ${to}. Helm refuses to install or upgrade that chart there.`,
      remedy:
        hasRanges && !isAhead
          ? adviseSpan(after.knowledge, { project, version }, from, to)
          : `Upgrade it first to a chart that allows ${listWords([...new Set([from, to])])}.`,
    }),
  ];
}

/** The Helm releases that the cluster shows, by the Kubernetes versions that their charts declare. */
export function checkCharts(transition: Transition): CheckResult {
  const { after } = transition;
  const charts = addonsSeen(after).flatMap((addon) => (addon.chart ? { addon, chart: addon.chart } : []));
  const silent = charts.filter(({ addon, chart }) =>
    chart.constraint === undefined ? addon.project === undefined : chart.allows(after.kubeVersion) === undefined,
  );
  const names = listWords(
    silent.map(({ chart }) => nameOf(chart)),
    10,
  );
  const gaps = [
    ...(silent.length > 0
      ? [`Which Kubernetes versions go with ${names}: no kubeVersion that kplan can read is declared.`]
      : []),
    ...(after.evidence.seen?.addonGaps ?? []).map((why) => `The add-ons and their Kubernetes ranges. ${why}`),
  ];
  return {
    findings: charts.flatMap(({ addon, chart }) => judgeChart(addon, chart, transition)),
    notChecked: gaps.map((message) => notChecked('addon-not-checked', message)),
  };
}
