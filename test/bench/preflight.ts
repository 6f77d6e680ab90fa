import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { packageRoot } from '../../src/model/package-root.js';
import { largeCluster } from './large-cluster.js';

const NODES = 5000;
const PAGE_SIZE = 2000;

/** Serves the pages beside it, and an empty list for the rest. */
const KUBECTL = `#!/bin/sh
path=\${3%%\\?*}
case $3 in *continue=*) page=\${3##*=} ;; *) page=0 ;; esac
file="\${0%/*}/\${path##*/}-$page.json"
if [ -f "$file" ]; then exec cat "$file"; fi
echo '{"items":[],"gitVersion":"v1.31.4"}'
`;

const REPORT_MEMORY = `process.on('exit', () => require('node:fs').writeFileSync('peak', String(process.resourceUsage().maxRSS)));`;

function* pagesOf(nodes: number) {
  for (const [resource, { kind, count, at }] of Object.entries(largeCluster(nodes))) {
    for (let page = 0; page * PAGE_SIZE < count; page++) {
      const start = page * PAGE_SIZE;
      const items = Array.from({ length: Math.min(PAGE_SIZE, count - start) }, (_, index) => at(start + index));
      yield {
        name: `${resource}-${page}.json`,
        kind,
        items,
        next: start + PAGE_SIZE < count ? String(page + 1) : undefined,
      };
    }
  }
}

function time(work: () => unknown) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** A whole `kplan preflight` on pages that a stand-in kubectl serves, and `JSON.parse` alone of the same pages. */
export function preflightAndParse(folder: string) {
  mkdirSync(folder);
  writeFileSync(join(folder, 'kubectl'), KUBECTL, { mode: 0o755 });
  writeFileSync(join(folder, 'memory.cjs'), REPORT_MEMORY);
  const pages = Array.from(pagesOf(NODES), ({ name, kind, items, next }) => {
    writeFileSync(join(folder, name), JSON.stringify({ kind: `${kind}List`, metadata: { continue: next }, items }));
    return join(folder, name);
  });

  const preflight = () => {
    const kplan = ['--require', './memory.cjs', join(packageRoot, 'bin/kplan.js')];
    const argv = [...kplan, 'preflight', '--json', '--from-tag', 'v2.27.0'];
    const env = { PATH: `${folder}${delimiter}${process.env.PATH}`, HOME: folder };
    let result;
    const elapsed = time(() => {
      result = spawnSync(process.execPath, argv, { cwd: folder, env, encoding: 'utf8', maxBuffer: 1 << 28 });
    });
    const judged = result.status === 1 ? JSON.parse(result.stdout).nodes : [];
    if (judged.length !== NODES || !judged.some(({ drain }) => drain === 'blocked')) {
      throw new Error(`preflight did not judge the cluster: ${result.stderr}`);
    }
    console.error(
      `preflight: peak memory ${Math.round(Number(readFileSync(join(folder, 'peak'), 'utf8')) / 1024)} MiB`,
    );
    return elapsed;
  };
  const parse = () =>
    pages.reduce((total, path) => {
      const page = readFileSync(path, 'utf8');
      return total + time(() => JSON.parse(page));
    }, 0);
  return [preflight, parse] as const;
}
