import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { packageRoot } from '../../src/model/package-root.js';
import { largeCluster } from './large-cluster.js';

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

/**
 * A whole `kplan preflight` (built beforehand) against `JSON.parse` alone of the same pages, already in memory.
 * With `source: 'pages'` a stand-in kubectl serves them; with `'file'` they are one file, as `kubectl get -o json` prints it.
 */
export async function benchPreflight({ nodes = 5000, source = 'pages' as 'pages' | 'file' } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'kplan-bench-'));
  const file = join(folder, 'cluster.json');
  try {
    let parseMs = 0;
    let inputBytes = 0;
    writeFileSync(join(folder, 'kubectl'), KUBECTL, { mode: 0o755 });
    writeFileSync(join(folder, 'memory.cjs'), REPORT_MEMORY);
    writeFileSync(file, '{\n    "apiVersion": "v1",\n    "items": [');
    for (const { name, kind, items, next } of pagesOf(nodes)) {
      const page =
        source === 'pages'
          ? JSON.stringify({ kind: `${kind}List`, metadata: { continue: next }, items })
          : JSON.stringify({ items: items.map((item) => ({ kind, ...item })) }, undefined, 4);
      if (source === 'pages') writeFileSync(join(folder, name), page);
      else
        appendFileSync(
          file,
          (inputBytes > 0 ? ',' : '') + page.slice(page.indexOf('[') + 1, page.lastIndexOf('\n    ]')),
        );
      const flat = Buffer.from(page).toString();
      parseMs += time(() => JSON.parse(flat));
      inputBytes += page.length;
    }
    appendFileSync(file, '\n    ],\n    "kind": "List"\n}\n');

    const args = ['preflight', '--json', '--from-tag', 'v2.27.0', ...(source === 'file' ? ['--snapshot', file] : [])];
    const env = { PATH: `${folder}${delimiter}${process.env.PATH}`, HOME: folder };
    let result;
    const kplanMs = time(() => {
      const argv = ['--require', './memory.cjs', join(packageRoot, 'bin/kplan.js'), ...args];
      result = spawnSync(process.execPath, argv, { cwd: folder, env, encoding: 'utf8', maxBuffer: 1 << 28 });
    });
    const judged = result.status === 1 ? JSON.parse(result.stdout).nodes : [];
    if (judged.length !== nodes || !judged.some(({ drain }) => drain === 'blocked')) {
      throw new Error(`preflight did not judge the cluster: ${result.stderr}`);
    }
    const peakBytes = Number(readFileSync(join(folder, 'peak'), 'utf8')) * 1024;
    return { kplanMs, parseMs, peakBytes, inputBytes };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
