import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Blobs, listCommit } from '../../src/git/objects.js';
import { Layout } from '../../src/repository/discovery/layout.js';
import { CommitTree } from '../../src/repository/files/commit-tree.js';
import { movePin } from '../../src/repository/pins/move-pin.js';
import { findScriptPins } from '../../src/repository/pins/text-pins.js';
import { knowledge } from '../plan/hazards/support.js';
import { commit, git, read, write } from '../support/files.js';
import { KUBESPRAY_CLONE } from '../support/programs.js';
import { inventory, newCatalog, open, requirements, setGitlink, viewOf } from '../support/repositories.js';
import { scratch, scratchRepository } from '../support/scratch.js';

const catalog = newCatalog();
const IMAGE = 'quay.io/kubespray/kubespray';
const URL = 'https://github.com/kubernetes-sigs/kubespray';
const PROD = inventory('inventory/prod');
const NEXT = catalog.load('v2.29.1');

async function releases(folder) {
  const repository = await open(folder);
  const views = await Promise.all(repository.clusters().map((cluster) => repository.view(cluster)));
  return Object.fromEntries(views.map(({ cluster, release }) => [cluster.name, release?.tag]));
}

describe('a pin in text', () => {
  test.each([
    ['galaxy', 'requirements.yml', requirements('v2.28.1')],
    ['galaxy', 'collections/requirements.yaml', `collections:\r\n- {source: "${URL}.git", version: "v2.28.1"}\r\n`],
    ['galaxy', 'requirements.yml', `collections:\n  - git+${URL}.git,v2.28.1\n`],
    ['galaxy', 'requirements.yml', 'collections:\n  - name: kubernetes_sigs.kubespray\n    version: "==2.28.1"\n'],
    ['galaxy', 'setup.sh', `ansible-galaxy collection install git+${URL},v2.28.1\n`],
    ['image', 'Dockerfile', `# FROM ${IMAGE}:v2.20.0\nFROM ${IMAGE}:v2.28.1 AS base\n`],
    ['image', 'ci/Dockerfile', `ARG KS=v2.28.1\nFROM ${IMAGE}:\${KS}\nARG KS\n`],
    [
      'image',
      'compose.yaml',
      `services:\n  kubespray:\n    image: "${IMAGE}:\${KS:-v2.28.1}"\n    volumes: [./kubespray:/kubespray]\n`,
    ],
    [
      'image',
      'Makefile',
      `IMAGE := ${IMAGE}\nKS ?= v2.28.1 # current\nkubespray: deps\n\tdocker run \\\n\t  $(IMAGE):$(KS) bash\n`,
    ],
    ['image', 'run.sh', `export KS="2.28.1"\nIMAGE=$REGISTRY/kubespray:v$KS\ndocker run "$IMAGE"\n`],
    ['image', 'run.sh', `KS=\${KS:-v2.28.1}\ndocker run registry.example:5000/mirror/kubespray:\${KS}\n`],
    ['image', '.gitlab-ci.yml', `up:\n  image:\n    name: ${IMAGE}:$KS\nvariables:\n  KS: 'v2.28.1'\n`],
    [
      'image',
      '.github/workflows/up.yml',
      `env:\n  KS: v2.28.1\njobs:\n  up:\n    container: ${IMAGE}:\${{ env.KS }}\n`,
    ],
    ['clone', 'get.sh', `V=v2.28.1\ngit clone --depth 1 -b "$V" ${URL}.git\n`],
    ['clone', 'get.sh', `git clone ${URL}\ncd kubespray\ngit checkout tags/v2.28.1\n`],
    ['clone', 'get.sh', `curl -L ${URL}/archive/refs/tags/v2.28.1.tar.gz | tar xz\n`],
    ['config', 'kplan.yaml', 'clusters:\n  - name: prod\n    inventory: [inventory/prod]\n    kubespray: "2.28.1"\n'],
  ])('%s in %s is read, and moves in its own spelling', async (kind, file, text) => {
    const folder = scratchRepository({ ...PROD, [file]: text });
    const { pins, release, pinProblem } = await viewOf(folder);
    expect({ tag: release?.tag, pinProblem, pins }).toMatchObject({ tag: 'v2.28.1', pins: [{ kind, file }] });
    const { start, end } = pins[0].written;
    expect(text.slice(0, start) + movePin(pins[0], NEXT).text + text.slice(end)).toBe(text.replace('2.28.1', '2.29.1'));
    expect(text.split('\n')[pins[0].line - 1]).toContain('2.28.1');
  });

  test('a commit stays a commit, and a digest goes with its tag', async () => {
    const byCommit = await viewOf(
      scratch({ ...PROD, 'requirements.yml': requirements(catalog.find('v2.28.1').commit) }),
    );
    expect(movePin(byCommit.pins[0], NEXT)).toEqual({ text: NEXT.commit });
    const text = `FROM ${IMAGE}:v2.28.1@sha256:${'a'.repeat(64)}\n`;
    const { pins, findings } = await viewOf(scratch({ ...PROD, Dockerfile: text }));
    expect(text.slice(0, pins[0].written.start) + text.slice(pins[0].written.end)).toBe(`FROM ${IMAGE}:\n`);
    expect(findings).toMatchObject([{ code: 'pin-has-digest' }]);
  });

  test.each([
    [{ 'requirements.yml': requirements('master') }, 'is master, which is not one fixed release'],
    [{ 'requirements.yml': requirements('release-2.28') }, 'not one fixed release'],
    [{ 'requirements.yml': `collections:\n- name: ${URL}\n` }, 'names no version'],
    [{ 'requirements.yml': requirements('v2.99.0') }, 'kplan catalog sync'],
    [{ 'run.sh': `docker run ${IMAGE}:$1\n` }, 'comes from a variable'],
    [
      { 'run.sh': `KS=v2.28.1\ncase $1 in\n old) KS=v2.27.0;;\nesac\ndocker run ${IMAGE}:$KS\n` },
      'comes from a variable',
    ],
    [
      { 'requirements.yml': requirements('v2.28.1'), Dockerfile: `FROM ${IMAGE}:v2.27.0` },
      'v2.27.0 (image tag in Dockerfile:1) and v2.28.1',
    ],
  ])('no release is picked from %j', async (files, problem) => {
    const view = await viewOf(scratch({ ...PROD, ...files }));
    expect(view.release).toBeUndefined();
    expect(view.pinProblem).toContain(problem);
  });

  test('kplan.yaml settles a moving branch', async () => {
    const view = await viewOf(
      scratch({ ...PROD, 'requirements.yml': requirements('master'), 'kplan.yaml': 'kubespray: v2.28.1' }),
    );
    expect(view).toMatchObject({
      release: { tag: 'v2.28.1' },
      pins: [{ kind: 'config' }],
      findings: [{ code: 'pin-overridden' }],
    });
  });

  test('a pin in an unrelated repository below is not taken', async () => {
    const folder = scratch({ ...PROD, 'other/Dockerfile': `FROM ${IMAGE}:v2.28.1` });
    git(folder, 'init', '-q', 'other');
    expect((await viewOf(folder)).pins).toEqual([]);
  });

  test('prose and other images are no pin', async () => {
    const script = 'docker build -t me/kubespray:latest .\ndocker run quay.io/kubespray/vagrant:v2.28.1\n';
    expect((await viewOf(scratch({ ...PROD, 'README.md': `${IMAGE}:v2.28.1`, 'run.sh': script }))).pins).toEqual([]);
  });
});

describe('whose pin it is', () => {
  const fleet = { ...PROD, ...inventory('inventory/lab') };

  test("the nearest replaces the fleet's", async () => {
    const files = {
      'requirements.yml': requirements('v2.28.1'),
      'inventory/lab/requirements.yml': requirements('v2.29.1'),
    };
    expect(await releases(scratch({ ...fleet, ...files }))).toEqual({ lab: 'v2.29.1', prod: 'v2.28.1' });
  });

  test("a job's image is that of the cluster which it upgrades", async () => {
    const job = (name, tag) =>
      `${name}:\n  image: ${IMAGE}:${tag}\n  script:\n  - ansible-playbook -i inventory/${name}/hosts.ini cluster.yml\n`;
    const files = { '.gitlab-ci.yml': job('lab', 'v2.29.1') + job('prod', 'v2.28.1') };
    expect(await releases(scratch({ ...fleet, ...files }))).toEqual({ lab: 'v2.29.1', prod: 'v2.28.1' });
  });
});

describe('a submodule', () => {
  test("that is not checked out is known by the index's gitlink", async () => {
    const folder = scratchRepository(PROD);
    setGitlink(folder, 'v2.28.1');
    commit(folder);
    setGitlink(folder, 'v2.29.1');
    const repository = await open(folder);
    const view = await repository.view(repository.select());
    expect(view).toMatchObject({
      release: { tag: 'v2.29.1' },
      pins: [{ kind: 'submodule', description: 'submodule kubespray' }],
    });
    expect((await repository.committedView(repository.select())).release.tag).toBe('v2.28.1');
    expect(movePin(view.pins[0], NEXT, undefined, knowledge).commands.map((command) => command.join(' '))).toEqual([
      'git submodule update --init -- kubespray',
      'git -C kubespray fetch --tags',
      'git -C kubespray checkout v2.29.1',
      'git add kubespray',
    ]);
  });

  test('at a commit that no one knows says how to fetch it', async () => {
    const folder = scratchRepository(PROD);
    setGitlink(folder, 'ab'.repeat(20));
    expect((await viewOf(folder)).pinProblem).toContain('git submodule update --init kubespray');
  });

  test('is known by its tag where its files say nothing', async () => {
    const folder = scratchRepository(PROD);
    const inner = join(folder, 'kubespray');
    git(folder, 'init', '-q', 'kubespray');
    commit(inner, { 'README.md': '' });
    git(inner, 'tag', 'v2.28.1');
    commit(folder);
    expect(await viewOf(folder)).toMatchObject({ release: { tag: 'v2.28.1' }, findings: [{ code: 'pin-assumed' }] });
  });
});

describe.skipIf(!KUBESPRAY_CLONE)("with Kubespray's own history", () => {
  function clone(folder, ref) {
    git(KUBESPRAY_CLONE, 'clone', '-q', '--shared', '--no-checkout', '.', folder);
    git(folder, 'checkout', '-q', ref);
    return folder;
  }
  const both = async (folder) => {
    const repository = await open(folder);
    const cluster = repository.select();
    return [await repository.view(cluster), await repository.committedView(cluster)];
  };

  test("a submodule's checked-out commit wins, also between tags and from inside it", async () => {
    const folder = scratchRepository({ ...PROD, 'kplan.yaml': '' });
    const inner = clone(join(folder, 'kubespray'), 'v2.28.1');
    commit(folder);
    git(inner, 'checkout', '-q', 'v2.29.0~40');
    const [now, before] = await both(inner);
    expect(now.release).toMatchObject({ released: false, line: '2.29' });
    expect(before.release.tag).toBe('v2.28.1');
  });

  test('--kubespray supplies the commit of a submodule that is not checked out', async () => {
    const folder = scratchRepository(PROD);
    setGitlink(folder, git(KUBESPRAY_CLONE, 'rev-parse', 'v2.29.0~40'));
    expect((await viewOf(folder, { kubespray: KUBESPRAY_CLONE })).release).toMatchObject({
      released: false,
      line: '2.29',
    });
  });

  test("no release's own files count as a cluster, a pin or a playbook command", async () => {
    const place = { cwd: KUBESPRAY_CLONE, root: KUBESPRAY_CLONE };
    const blobs = new Blobs(place.root);
    for (const { tag, commit: id } of catalog.refs.filter(({ rank }) => rank <= 0)) {
      const layout = await Layout.read(new CommitTree(place, await listCommit(place.root, id), blobs), place, {
        inGit: true,
        start: place.root,
      });
      const found = [...layout.clusters, ...layout.scripts.flatMap(findScriptPins), ...layout.commands];
      expect({ tag, found: found.map((each) => each.name ?? each.file ?? each.pin.file) }).toEqual({ tag, found: [] });
    }
  });

  test('an enclosing clone is the pin, and an ignored inventory is not committed', async () => {
    const folder = clone(scratch(), 'v2.28.1');
    write(folder, PROD);
    const [now, before] = await both(folder);
    expect(now).toMatchObject({
      cluster: { name: 'prod' },
      release: { tag: 'v2.28.1' },
      pins: [{ kind: 'checkout', folder: '.' }],
    });
    expect(before).toBeUndefined();
  });

  test('a fork that adds only inventories is still its tag, and moves by a merge', async () => {
    const folder = clone(scratch(), 'v2.28.1');
    commit(folder, inventory('clusters/prod'));
    const [now, before] = await both(folder);
    expect(now.release.tag).toBe('v2.28.1');
    expect(before).toBe(now);
    expect(movePin(now.pins[0], NEXT, undefined, knowledge).commands.at(-1)).toEqual(['git', 'merge', 'v2.29.1']);
  });

  test('a vendored copy is read as it stands and as committed, and its commands move it', async () => {
    const folder = scratchRepository(PROD);
    rmSync(join(clone(join(folder, 'ks'), 'v2.28.1'), '.git'), { recursive: true });
    commit(folder);
    const { pins, release } = await viewOf(folder);
    expect([pins[0].kind, release.tag]).toEqual(['vendored', 'v2.28.1']);
    for (const [program, ...args] of movePin(pins[0], NEXT, newCatalog().load('v2.28.1'), knowledge).commands) {
      execFileSync(
        program,
        args.map((arg) => (arg.startsWith('https:') ? KUBESPRAY_CLONE : arg)),
        { cwd: folder, stdio: 'pipe' },
      );
    }
    expect(read(folder, 'ks/galaxy.yml')).toContain('2.29.1');
    expect((await both(folder)).map((view) => view.release.tag)).toEqual(['v2.29.1', 'v2.28.1']);
  });
});
