import { loadProjectData, loadRanges } from '../advisories/store.js';
import { defaultDataFolder } from '../catalog/store.js';
import type { Catalog } from '../catalog/release.js';
import type { Hazard } from '../knowledge/hazard-schema.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { Cache } from '../model/cache.js';
import { attempt } from '../model/errors.js';
import { listPackageFolder, readShippedData } from '../model/package-root.js';

/** Below `data/`. A release's intended changes come before its bugs, in the order in which their edits are made. */
export function hazardFiles(): string[] {
  const names = listPackageFolder('data/hazards');
  return ['changes-', 'bugs-'].flatMap((kind) =>
    names.filter((name) => name.startsWith(kind)).map((name) => `hazards/${name}`),
  );
}

export function loadKnowledge(catalog: Catalog): Knowledge {
  const kubernetes = readShippedData('kubernetes-releases.json') as { releases: Knowledge['kubernetesReleases'] };
  return {
    catalog,
    ansibleSettings: readShippedData('ansible-settings.json') as Knowledge['ansibleSettings'],
    ...(readShippedData('components.json') as Pick<Knowledge, 'components' | 'features'>),
    hazards: hazardFiles().flatMap((name) => readShippedData(name) as Hazard[]),
    kubespray: readShippedData('kubespray.json') as Knowledge['kubespray'],
    kubernetesOptions: readShippedData('kubernetes-options.json') as Knowledge['kubernetesOptions'],
    kubernetesReleases: kubernetes.releases,
    nodes: readShippedData('nodes.json') as Knowledge['nodes'],
    projects: {
      names: readShippedData('addons.json') as Knowledge['projects']['names'],
      features: readShippedData('projects/features.json') as Knowledge['projects']['features'],
      ranges: loadRanges(),
      vulnerabilities: attempt(
        () => loadProjectData(defaultDataFolder(), 'vulnerabilities'),
        'damaged-catalog',
        'newer-format',
      ),
    },
    cache: new Cache(),
  };
}
