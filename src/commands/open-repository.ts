import { openCatalog, type OpenCatalog } from '../catalog/open.js';
import type { RepositoryOptions } from '../repository/given.js';
import { openRepository, type Repository } from '../repository/repository.js';
import type { PlanFlags } from './flags.js';

export async function repositoryOptions(flags: PlanFlags): Promise<RepositoryOptions> {
  const catalog = openCatalog();
  if (flags.kubespray !== undefined) await catalog.addCheckout(flags.kubespray);
  return {
    cwd: process.cwd(),
    catalog,
    environment: process.env,
    inventory: flags.inventory,
    cluster: flags.cluster,
    extraVars: flags['extra-vars'],
    vaultPasswordFiles: flags['vault-password-file'],
    runAnsibleInventory: flags['run-ansible-inventory'],
    architectures: flags.arch,
    kubespray: flags.kubespray,
  };
}

export async function openFromFlags(flags: PlanFlags): Promise<{ repository: Repository; catalog: OpenCatalog }> {
  const options = await repositoryOptions(flags);
  return { repository: await openRepository(options), catalog: options.catalog };
}
