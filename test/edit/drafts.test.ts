import { expect, test } from 'vitest';
import { Variables } from '../../src/ansible/variables.js';
import { startDraft } from '../../src/inventory/draft.js';
import type { Overlay } from '../../src/model/overlay.js';
import { WorkTree } from '../../src/repository/files/work-tree.js';
import { requestFor, valueFor } from '../support/inventory.js';
import { scratch } from '../support/scratch.js';

const prepend = (file: string, text: string) => (tree: Overlay) => tree.withSplices(file, [{ start: 0, end: 0, text }]);

test.each([
  ['a changed file', prepend('group_vars/web/a.yml', 'added: 1\n'), 1],
  ['a new file in a folder', prepend('group_vars/web/b.yml', 'added: 2\n'), 2],
  ['a new file for a group', prepend('group_vars/all.yml', 'added: 3\n'), 3],
  ['a new host_vars folder', prepend('host_vars/n1.yml', 'added: 4\n'), 4],
  ['a renamed file', (tree: Overlay) => tree.withMove('group_vars/other.yml', 'all.yml'), 5],
])('%s is seen by the drafts after the edit, and not by those before', (_, edit, value) => {
  const files = { 'hosts.ini': '[web]\nn1\n', 'group_vars/web/a.yml': 'a: 1\n', 'group_vars/other.yml': 'added: 5\n' };
  const { tree, request, cache } = startDraft(new WorkTree(scratch(files)), requestFor());
  const added = (each: Overlay) => valueFor(new Variables(startDraft(each, request, cache), 'none'), 'n1', 'added');
  const edited = edit(tree);
  const editedAgain = prepend('group_vars/web/a.yml', '# note\n')(edited);
  expect([tree, edited, editedAgain, tree].map(added)).toEqual([null, value, value, null]);
});
