import { defineConfig } from 'vitest/config';

/** These start kplan, Ansible or a shell hundreds of times. `npm run test:slow` runs them. */
const SLOW = [
  'test/{fleet,rehearse,safety}/*.test.ts',
  'test/ansible/differential.test.ts',
  'test/apply/{apply,carry,forms}.test.ts',
  'test/cluster/{preflight,probe,verify}.test.ts',
  'test/commands/bad-input.test.ts',
  'test/catalog/sync.test.ts',
  'test/diagnose/ansible.test.ts',
  'test/downloads/{check,list}.test.ts',
  'test/plan/hazards/samples.test.ts',
  'test/review/{action,apply,rules}.test.ts',
  'test/runbook/{ansible,check,os-reboot,script,upstream}.test.ts',
  'test/schedule/{announcing,command,formats,page}.test.ts',
  'test/rebuild/samples.test.ts',
  'test/verdicts/{agreement,histories,remedies,unreadable}.test.ts',
];

export default defineConfig({
  test: {
    globalSetup: ['test/support/build-once.ts'],
    setupFiles: ['test/support/clean-environment.ts'],
    maxWorkers: '100%',
    testTimeout: 180_000,
    hookTimeout: 180_000,
    projects: [
      { name: 'quick', include: ['test/**/*.test.ts'], exclude: SLOW },
      { name: 'slow', include: SLOW },
      // These start a real control plane or mirror on loopback. `.ci/install-kubernetes` installs their programs.
      { name: 'cluster', include: ['test/**/*.live.ts'], fileParallelism: false, testTimeout: 300_000 },
    ].map((test) => ({ extends: true, test })),
  },
});
