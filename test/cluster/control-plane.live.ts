import { expect, onTestFinished, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.js';

test('two control planes run side by side', async () => {
  const planes = await Promise.all([startControlPlane(), startControlPlane()]);
  for (const plane of planes) onTestFinished(plane.stop);
  await planes[0].create([{ apiVersion: 'v1', kind: 'Node', metadata: { name: 'only-here' } }]);
  const nodes = await Promise.all(planes.map((plane) => plane.kubectl(['get', 'nodes', '-o', 'name'])));
  expect(nodes).toEqual(['node/only-here\n', '']);
});
