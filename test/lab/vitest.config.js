import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const HOUR = 3_600_000;

/** The numbers in the names give the order, so the confinement is tested before any playbook runs. */
class ByName extends BaseSequencer {
  async sort(files) {
    return files.toSorted((a, b) => a.moduleId.localeCompare(b.moduleId));
  }
}

// The scenarios share the nodes' disks, so they run one at a time. The first to need the cluster installs it.
export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ['*.lab.ts'],
    globalSetup: ['build/index.ts'],
    fileParallelism: false,
    sequence: { sequencer: ByName },
    reporters: ['verbose'],
    testTimeout: 2 * HOUR,
    hookTimeout: 2 * HOUR,
  },
  cacheDir: '../../node_modules/.cache/lab',
});
