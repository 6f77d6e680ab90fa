import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { releaseFiles, shippedHeads } from '../../scripts/release-files.js';
import { componentInputs, componentVersion, isUsed, managesComponent } from '../../src/catalog/components.js';
import { isRead } from '../../src/catalog/release.js';
import { shippedIndex, shippedRelease } from '../../src/catalog/shipped.js';
import { packageRoot } from '../../src/model/package-root.js';
import { withoutV } from '../../src/model/version.js';
import { read } from '../support/files.js';
import { FIXTURES } from '../support/kplan.js';
import { knowledge } from '../support/planning.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';

// What ansible-core 2.16.3 resolved. `changes` holds a row only where it differs from the one before.
const answers = Object.entries<any>(JSON.parse(read(FIXTURES, 'catalog/ansible-answers.json')));
const words = (text: string) => text.split(' ').filter(Boolean);

describe.each(answers)('%s equals real Ansible', (tag, expected) => {
  const release = shippedRelease(tag);

  test('in its accepted versions, floors and Ansible window', () => {
    const floors = ['calico', 'cilium', 'containerd'].filter((name) => expected[`${name}_min_version_required`]);
    expect(release).toMatchObject({
      commit: expected.commit,
      date: expected.commit_date.replace(/Z$/, '+00:00'),
      defaultKubeVersion: withoutV(expected.default_kube_version),
      minKubeVersion: withoutV(expected.kube_version_min_required),
      leadingV: expected.v_prefix,
      ansible: { min: expected.ansible.min_inclusive, requirements: expected.ansible.requirements },
    });
    expect(release.ansible.below ?? null).toBe(expected.ansible.max_exclusive);
    expect(release.floors).toEqual(
      Object.fromEntries(floors.map((name) => [`${name}_version`, withoutV(expected[`${name}_min_version_required`])])),
    );
    for (const [architecture, versions] of Object.entries(release.kubeVersions)) {
      expect(versions).toEqual(words(expected.accepted[architecture]).map(withoutV));
      const problems = Object.entries<string[]>(expected.other_download_problems[architecture]);
      expect(release.downloadProblems[architecture] ?? {}).toEqual(
        Object.fromEntries(
          problems.map(([minor, all]) => [withoutV(minor), all.map((why) => why.split(':')[1]).sort()]),
        ),
      );
    }
  });

  test('in every component at every version', () => {
    const row = {};
    for (const kubeVersion of words(expected.accepted.amd64)) {
      Object.assign(row, expected.changes[kubeVersion]);
      const ours = Object.keys(row).map((name) => {
        if (!name.endsWith('_version')) return [name, release.defaults[name] ?? null];
        const version = componentVersion(release, name, withoutV(kubeVersion));
        return [name, version === undefined ? null : (release.leadingVVariables.includes(name) ? 'v' : '') + version];
      });
      expect(Object.fromEntries(ours), kubeVersion).toEqual(row);
    }
  });
});

test('the answers hold 1,151 rows, and the catalog 54 tags and master', () => {
  expect(answers.flatMap(([, { accepted }]) => words(accepted.amd64))).toHaveLength(1151);
  expect(shippedIndex().filter((ref) => ref.released)).toHaveLength(54);
  expect(shippedIndex().at(-1)).toMatchObject({ tag: 'master', line: '2.32', released: false });
});

const shippedNames = (folder: string) => readdirSync(folder, { recursive: true }).filter((name) => name !== 'effects');
const textOf = (folder: string, name: string) =>
  name.endsWith('.br') ? brotliDecompressSync(readFileSync(join(folder, name))).toString() : read(folder, name);

test('data/releases holds no template', () => {
  const folder = join(packageRoot, 'data/releases');
  expect(shippedNames(folder).filter((name) => /\{[{%#]/.test(textOf(folder, name)))).toEqual([]);
});

test('a component is known at a patch without a checksum, and unknown at a minor without look-ups', () => {
  const release = shippedRelease('v2.27.1');
  const coreDns = (version: string) => componentVersion(release, 'coredns_version', version);
  expect(['1.30.4', '1.30.5', '1.31.27', '1.32.0'].map(coreDns)).toEqual(['1.11.1', '1.11.3', '1.11.3', undefined]);
  expect(componentInputs(release, 'etcd_version')).toEqual(['etcd_supported_versions', 'kube_major_version']);
  expect(['weave_version', 'contiv_version'].map((name) => managesComponent(release, name))).toEqual([true, false]);
});

test('the components of a cluster follow its settings', () => {
  const settings = { container_manager: 'crio', kube_network_plugin: 'canal', helm_enabled: 'yes', dns_mode: 'none' };
  const used = knowledge.components.filter((component) => isUsed(component, (name) => settings[name]));
  expect(used.map(({ name }) => name).join(', ')).toBe(
    'etcd, pause, crictl, CRI-O, CNI plugins, Calico, Flannel, Helm',
  );
});

test.each([
  ['v2.22.0', 'containerd_registries', true],
  ['v2.23.0', 'containerd_registries', false],
  ['v2.27.0', 'system_pid_reserved', true],
  ['v2.27.0', 'kube_master_cpu_reserved', false],
  ['v2.28.0', 'cilium_agent_custom_args', false],
  ['v2.28.0', 'loadbalancer_apiserver', true],
  ['v2.28.0', 'access_ip', true],
  ['v2.28.0', 'constructor', false],
])('whether %s reads %s is %s', (tag, variable, expected) => {
  expect(isRead(shippedRelease(tag), variable)).toBe(expected);
});

test.skipIf(!KUBESPRAY_CLONE)('`npm run generate:releases` writes the shipped files byte for byte', async () => {
  const files = await releaseFiles(KUBESPRAY_CLONE!, shippedHeads());
  const folder = join(packageRoot, 'data/releases');
  expect(shippedNames(folder).filter((name) => files.get(name) !== textOf(folder, name))).toEqual([]);
});
