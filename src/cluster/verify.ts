import { isBlocking, worstFirst, type Finding, type NotChecked, type Report } from '../findings/finding.js';
import { finding, notChecked } from '../findings/registry.js';
import { shellLine } from '../model/shell.js';
import { describeState, type State } from '../model/state.js';
import { listWords } from '../model/words.js';
import { compareSnapshots } from './checks/comparison.js';
import { describeGaps } from './checks/gaps.js';
import { matchHosts } from './checks/hosts.js';
import { judgeProgress, UNSEEN_RUN } from './checks/progress.js';
import {
  componentSightings,
  controlPlaneSightings,
  describeSightings,
  isVersion,
  isVisibleComponent,
  kubeletSightings,
  type Sighting,
} from './checks/sightings.js';
import { etcdFindings, runtimeFindings } from './checks/start.js';
import { plainVersion } from './snapshot/digest.js';
import type { Node, Snapshot } from './snapshot/snapshot.js';
import { headingOf, type Heading, type Subject, type Verdict } from './subject.js';

export interface VersionCheck {
  name: string;
  variable: string;
  expected: string | null;
  running: string[];
  status: 'ok' | 'differs' | 'not-checked';
}

export interface Verification extends Heading, Report {
  verdict: Verdict;
  expected: State;
  components: VersionCheck[];
  /** The nodes on which some version is not yet the expected one. */
  remainingNodes: string[];
  /** Whether the record was advanced. */
  recorded: boolean;
}

interface Expectation {
  name: string;
  variable: string;
  expected: string | null;
  sightings: Sighting[];
}

function wrongIn({ expected, sightings }: Expectation): Sighting[] {
  return expected === null ? [] : sightings.filter((sighting) => !isVersion(sighting, expected));
}

function checkOf(expectation: Expectation): VersionCheck {
  const { name, variable, expected, sightings } = expectation;
  const running = [...new Set(sightings.map(({ version }) => version))];
  const seen = expected !== null && running.length > 0;
  return {
    name,
    variable,
    expected,
    running,
    status: !seen ? 'not-checked' : wrongIn(expectation).length > 0 ? 'differs' : 'ok',
  };
}

const TROUBLES = [
  {
    code: 'node-cordoned',
    words: 'cordoned',
    has: (node: Node): boolean => node.cordoned,
    remedy:
      'Uncordon it before you repeat the run, which would otherwise upgrade it without a drain and leave it cordoned.',
  },
  {
    code: 'node-not-ready',
    words: 'NotReady',
    has: (node: Node): boolean => !node.ready,
    remedy: "Look at its kubelet's log, mend it, and verify again.",
  },
] as const;

/** A node that was so before the run is not the run's doing. */
function nodeTroubles(now: Snapshot, before: Snapshot | undefined): Finding[] {
  return TROUBLES.flatMap(({ code, words, has, remedy }) => {
    const already = new Set(before?.nodes.filter(has).map(({ name }) => name));
    const names = now.nodes.filter(has).map(({ name }) => name);
    const [fresh, old] = [names.filter((name) => !already.has(name)), names.filter((name) => already.has(name))];
    return [
      fresh.length > 0 &&
        finding(code, { severity: 'blocker', message: `Still ${words}: ${listWords(fresh)}.`, remedy }),
      old.length > 0 && finding(code, { message: `Still ${words}, as before the run: ${listWords(old)}.` }),
    ].filter((each) => each !== false);
  });
}

function howToResume({ runs: [run], after }: Subject): string {
  if (!run)
    return `Finish the run to ${describeState(after)}. If the cluster is meant to be elsewhere, correct the record with \`kplan record\`.`;
  const where = run.command.cwd === '.' ? '' : ` in ${run.command.cwd}`;
  return `To resume, uncordon the nodes and repeat the same run${where}: \`${shellLine(run.command.argv)}\`.`;
}

function versionFindings(
  kubernetes: readonly Expectation[],
  components: readonly Expectation[],
  subject: Subject,
): Finding[] {
  const behind = kubernetes.flatMap(wrongIn);
  const findings = components
    .filter((component) => wrongIn(component).length > 0)
    .map((component) =>
      finding('component-mismatch', {
        message: `The plan predicts ${component.expected}, but ${describeSightings(wrongIn(component))}.`,
        remedy: subject.hasInventory
          ? 'Let its roll-out finish, or repeat the run. If it is managed outside Kubespray, waive this.'
          : "The prediction is the release's default. Pass the inventory with -i if it pins the version.",
        variable: component.variable,
      }),
    );
  if (behind.length === 0) return findings;
  const message = `Kubernetes should be ${subject.after.kubeVersion}, but ${describeSightings(behind)}.`;
  return [finding('run-unfinished', { message, remedy: howToResume(subject) }), ...findings];
}

function unseen(checks: readonly VersionCheck[], nodes: readonly Node[]): NotChecked[] {
  const hidden = checks
    .filter(({ status, expected }) => status === 'not-checked' && expected !== null)
    .map(({ name }) => name);
  const unpredicted = checks.filter(({ expected }) => expected === null).map(({ name }) => name);
  const silent = nodes.filter((node) => !node.kubeletVersion).map(({ name }) => name);
  return [
    hidden.length > 0 && `The version of ${listWords(hidden, 10)}, which the cluster does not show.`,
    unpredicted.length > 0 && `The version of ${listWords(unpredicted, 10)}, which the plan could not predict.`,
    silent.length > 0 && `The kubelet of ${listWords(silent)}, which reports no version.`,
  ].flatMap((message) => (message ? [notChecked('component-not-checked', message)] : []));
}

/** No waiver makes a version that was not seen into a fact of the record. */
function reasonsNotToRecord({ after, runs: [run] }: Subject, versionSeen: boolean, invisible: boolean): Finding[] {
  const unmoved = invisible && run?.edits.some(({ kind }) => kind === 'pin');
  if (versionSeen && !unmoved) return [];
  const cause = versionSeen
    ? `nothing in the cluster shows ${after.tag}, and the pin does not name it`
    : `the API server and every kubelet were not seen at ${after.kubeVersion}`;
  const remedy = `${versionSeen ? 'Move the pin and make the run' : 'Verify the live cluster with an account that may read nodes'}, or vouch for it with \`kplan record\`.`;
  return [finding('not-recorded', { message: `The record stays as it is, because ${cause}.`, remedy })];
}

/** Did the run do what the plan said? With `record`, `recorded` says whether the record may advance. */
export function verify(
  subject: Subject,
  now: Snapshot,
  { before, record }: { before?: Snapshot; record?: boolean },
): Verification {
  const { tag, kubeVersion, settings } = subject.after;
  const membership = matchHosts(now.nodes, settings);
  const { nodes } = membership;
  const kubernetes: Expectation[] = [
    { name: 'API server', variable: 'kube_version', expected: kubeVersion, sightings: controlPlaneSightings(now) },
    { name: 'kubelet', variable: 'kube_version', expected: kubeVersion, sightings: kubeletSightings(nodes) },
  ];
  const components = subject.after.components
    .filter(({ variable }) => isVisibleComponent(variable))
    .map(({ name, variable, version }): Expectation => {
      const expected = version !== null && plainVersion(version) ? version : null;
      return { name, variable, expected, sightings: componentSightings(now, nodes, variable, name) };
    });
  const checks = [...kubernetes, ...components].map(checkOf);
  const comparison = before
    ? compareSnapshots(before, now)
    : {
        findings: [],
        notChecked: [
          notChecked('before-not-given', 'Node identity, ready counts and lost pods. Pass --before SNAPSHOT.'),
        ],
      };
  const findings = subject.waive([
    ...nodeTroubles(now, before),
    ...etcdFindings(now),
    ...versionFindings(kubernetes, components, subject),
    ...(subject.hasInventory ? runtimeFindings(membership, settings) : []),
    ...membership.findings,
    ...comparison.findings,
  ]);

  const versionSeen =
    kubernetes.every((each) => checkOf(each).status === 'ok') && nodes.every((node) => node.kubeletVersion);
  const invisible =
    judgeProgress(now, nodes, subject).progress === 'not-started' &&
    subject.runs.length > 0 &&
    !findings.some(isBlocking);
  if (record && !findings.some(isBlocking)) findings.push(...reasonsNotToRecord(subject, versionSeen, invisible));
  const complete = kubernetes.every(({ sightings }) => sightings.length > 0);
  const verdict = findings.some(isBlocking) ? 'fail' : complete ? 'pass' : 'incomplete';
  const wrong = [...kubernetes, ...components].flatMap(wrongIn);
  return {
    verdict,
    ...headingOf(subject, now),
    expected: { tag, kubeVersion },
    components: checks,
    remainingNodes: [...new Set(wrong.flatMap(({ on }) => on ?? []))],
    recorded: record === true && verdict === 'pass',
    findings: worstFirst(findings),
    notChecked: [
      ...describeGaps(now, {
        nodes: 'Cordoned and NotReady nodes, and the kubelets',
        pods: 'What the pods run',
        etcd: "etcd's health",
        identity: "The cluster's identity",
      }),
      ...unseen(checks, nodes),
      ...(invisible ? [UNSEEN_RUN] : []),
      ...membership.notChecked,
      ...comparison.notChecked,
    ],
  };
}
