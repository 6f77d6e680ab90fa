import { mergeReports, type Report } from '../../findings/finding.js';
import { missingSpares } from '../../live/health/control-plane.js';
import type { Examined } from '../../live/health/examined.js';
import type { AskedRun } from './asked-run.js';
import { droppedFieldFindings } from './checks/dropped-fields.js';
import { evictedBackends } from './drain/backends.js';
import type { NodeDrain } from './drain/simulate.js';
import { driftedFlags } from './drift/flags.js';
import { driftedNetwork } from './drift/network.js';
import { fullDisks } from './hosts/disks.js';
import { packageFindings, strayPrograms } from './hosts/software.js';
import { judgeDnsMigration } from './kubeadm/dns.js';
import { missingInputs } from './kubeadm/inputs.js';
import { judgeJob } from './kubeadm/job.js';

/** What this run needs of the cluster and its hosts, beyond that they are healthy. */
export function judgeReadiness(examined: Examined, asked: AskedRun, drains: readonly NodeDrain[]): Report {
  const { snapshot } = examined;
  const { before, after, hasInventory } = asked;
  const [first] = drains;
  const drift = hasInventory ? [...driftedNetwork(examined, after), ...driftedFlags(snapshot, before, after)] : [];
  return mergeReports([
    {
      findings: missingSpares(
        examined,
        drains.map(({ node }) => node.name),
      ),
    },
    { findings: missingInputs(examined, after) },
    judgeDnsMigration(snapshot, after),
    judgeJob(examined, after, first && !first.skipped ? first.node.name : undefined),
    { findings: [...evictedBackends(snapshot, drains), ...droppedFieldFindings(snapshot, asked), ...drift] },
    { findings: [...fullDisks(snapshot.hosts, before, after), ...packageFindings(snapshot.hosts, after)] },
    { findings: strayPrograms(snapshot.hosts, before, after) },
  ]);
}
