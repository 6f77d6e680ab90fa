import { openCatalog, type OpenCatalog } from '../catalog/open.js';
import { openRepository, type Repository } from '../repository/repository.js';
import type { PlanFlags } from './flags.js';

export async function openCatalogFromFlags({ kubespray }: Pick<PlanFlags, 'kubespray'>): Promise<OpenCatalog> {
  const catalog = openCatalog();
  if (kubespray !== undefined) await catalog.addCheckout(kubespray);
  return catalog;
}

export async function openFromFlags(flags: PlanFlags): Promise<{ repository: Repository; catalog: OpenCatalog }> {
  const catalog = await openCatalogFromFlags(flags);
  const repository = await openRepository({
    cwd: process.cwd(),
    catalog,
    environment: process.env,
    inventory: flags.inventory,
    cluster: flags.cluster,
    extraVars: flags['extra-vars'],
    vaultPasswordFiles: flags['vault-password-file'],
    runAnsibleInventory: flags['run-ansible-inventory'],
    architectures: flags.arch,
  });
  return { repository, catalog };
}
