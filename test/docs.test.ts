import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/model/package-root.js';
import { commit, git, GIT_ENV, read, write } from './support/files.js';
import { KPLAN, kplan } from './support/kplan.js';
import { scratch } from './support/scratch.js';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(join(packageRoot, 'docs'), { recursive: true, encoding: 'utf8' }).flatMap((name) =>
    name.endsWith('.md') ? `docs/${name}` : [],
  ),
];

function blocksOf(page: string) {
  return [...read(packageRoot, page).matchAll(/^```(\w*)\n([^]*?)^```/gm)].map(([, language, body]) => ({
    language: language!,
    body: body!,
  }));
}

function commandsOf(block: string) {
  return block
    .replaceAll('\\\n', '')
    .split('\n')
    .filter((line) => line.trim() !== '');
}

/** A line of `...` in a sample stands for output that is left out. */
function expectSample(output: string, sample: string) {
  // Whether an end of life lies ahead depends on the day.
  const timeless = (text: string) => text.replace(/end of life (since|on)/g, 'end of life');
  for (const part of timeless(sample).split(/^ *\.\.\.\n/m)) expect(timeless(output)).toContain(part.trim());
}

function exampleRepository() {
  const folder = scratch();
  cpSync(join(packageRoot, 'docs/example'), folder, { recursive: true });
  git(folder, 'init', '-q', '-b', 'main');
  commit(folder);
  return folder;
}

// A `sh` block runs on the example, and a `text` block after it is its output. A `bash` block needs more, such as a cluster.
test.each(PAGES.filter((page) => blocksOf(page).some(({ language }) => language === 'sh')))(
  'the commands of %s run on the example, and exit and print as the page says',
  (page) => {
    const cwd = exampleRepository();
    const env = { ...process.env, ...GIT_ENV, KPLAN_DATA_DIR: scratch() };
    const run = (command: string) => {
      const script = `node=$1 bin=$2; kplan() { "$node" "$bin" "$@"; }; ${command}`;
      const { status, stdout, stderr } = spawnSync('sh', ['-c', script, 'sh', process.execPath, KPLAN], {
        cwd,
        env,
        encoding: 'utf8',
      });
      expect(status, `${command}\n${stderr}`).toBe(/\s#.*\bexits 1\b/.test(command) ? 1 : 0);
      return stdout;
    };
    const blocks = blocksOf(page);
    for (const [at, { language, body }] of blocks.entries()) {
      if (language !== 'sh') continue;
      const output = commandsOf(body).map(run).join('');
      const next = blocks[at + 1];
      if (next?.language === 'text') expectSample(output, next.body);
    }
  },
);

test("the README shows the example's real output", () => {
  const { stdout } = kplan(exampleRepository(), ['path', '--cluster', 'staging']);
  expectSample(stdout, blocksOf('README.md').find(({ language }) => language === 'text')!.body);
});

test.each(PAGES)('every link in %s leads to a file, and to a heading where it names one', (page) => {
  const links = [...read(packageRoot, page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(join(packageRoot, target))) return true;
    if (anchor === undefined) return false;
    const headings = [...read(packageRoot, target).matchAll(/^#+ (.*)/gm)];
    return !headings.some(
      ([, title]) =>
        title!
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-') === anchor,
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README's review comment is the example's", () => {
  const folder = exampleRepository();
  const file = 'inventory/staging/group_vars/k8s_cluster/k8s-cluster.yml';
  write(folder, { [file]: read(folder, file).replace('1.33.7', '1.35.4') });
  const { stdout } = kplan(folder, ['review', '--base', 'main', '--format', 'markdown']);
  const quoted = [...read(packageRoot, 'README.md').matchAll(/^> (.+)/gm)].map(([, line]) => line);
  expect(quoted.length).toBeGreaterThan(2);
  for (const line of quoted) expect(stdout).toContain(line);
});

test('the README or the page for contributors lists every page', () => {
  const lists = read(packageRoot, 'README.md') + read(packageRoot, 'CONTRIBUTING.md');
  expect(PAGES.slice(1).filter((page) => !lists.includes(`(${page})`))).toEqual([]);
});

test('the manual has at most 18,000 words, besides the list of codes', () => {
  const manual = PAGES.filter((page) => !/contributing|findings/i.test(page));
  expect(manual.flatMap((page) => read(packageRoot, page).match(/\S+/g)).length).toBeLessThanOrEqual(18_000);
});
