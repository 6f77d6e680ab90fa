import { openCatalog } from '../catalog/open.js';
import { auditCluster, auditNamed } from '../features/audit/audit.js';
import { auditForMarkdown } from '../features/audit/render/markdown.js';
import { auditForSarif, type SarifPlaces } from '../features/audit/render/sarif.js';
import { auditForTerminal } from '../features/audit/render/terminal.js';
import type { Audit } from '../features/audit/result.js';
import type { Severity } from '../knowledge/projects.js';
import { namesItsOwnCluster } from '../live/observe.js';
import { fromRoot } from '../repository/files/paths.js';
import { loadKnowledge } from '../workspace/load-knowledge.js';
import type { AskingFlags } from './cluster/flags.js';
import { answer, progress, statusOf, terminal } from './output.js';
import { givenWaivers, openWorkspace } from './workspace.js';

type AuditFlags = AskingFlags & { live: boolean; component?: string[]; 'fail-on'?: Severity };

async function audit(flags: AuditFlags): Promise<[Audit, SarifPlaces]> {
  const { component, 'fail-on': failOn, kubeconfig, context, snapshot: files, timeout: timeoutSeconds } = flags;
  if (component)
    return [
      auditNamed(loadKnowledge(openCatalog()), component, givenWaivers(flags), failOn),
      { pin: undefined, fromRoot: () => undefined },
    ];
  const workspace = await openWorkspace({ ...flags, snapshot: undefined });
  const { repository } = workspace;
  const source = { kubeconfig, context, files, timeoutSeconds, progress };
  const result = await auditCluster(workspace, flags.live || namesItsOwnCluster(source) ? source : undefined, failOn);
  const { pins, cluster } = await repository.view(workspace.selectOrNone());
  const pin = pins.find(({ line }) => line !== undefined) ?? {
    file:
      [...cluster.inventory, repository.configFile].find((path) => repository.work.kind(path) === 'file') ??
      cluster.inventory[0],
  };
  return [result, { pin, fromRoot: (file) => fromRoot(file, repository) }];
}

export async function answerAudit(flags: AuditFlags, format: string | undefined): Promise<void> {
  const [result, places] = await audit(flags);
  const page = { audit: result, today: givenWaivers(flags).today, verbose: flags.verbose };
  await answer(
    result,
    format,
    {
      terminal: () => auditForTerminal(page, terminal()),
      markdown: () => auditForMarkdown(page),
      sarif: () => auditForSarif(result, places),
    },
    statusOf(result),
  );
}
