import { describe, expect, test } from 'vitest';
import { History } from '../../../scripts/ledger/history.js';
import { readLedger, VERDICTS } from '../../../scripts/ledger/ledger.js';
import { holdsFor } from '../../../src/hazards/window.js';
import { KUBESPRAY_CLONE } from '../../support/programs.js';
import { catalog, knowledge } from './support.js';

const ledger = readLedger();
const withCommits = knowledge.hazards.filter(({ fixedBy }) => fixedBy);

test('the ledger judges each commit once, and names a hazard exactly where one is fixed or caused', () => {
  const known = new Set(knowledge.hazards.map(({ code }) => code));
  const wrong = ledger.filter(
    ({ verdict, codes }) =>
      !VERDICTS.includes(verdict) ||
      VERDICTS.indexOf(verdict) < 2 !== codes.length > 0 ||
      codes.some((code) => !known.has(code)),
  );
  expect(wrong).toEqual([]);
  expect(new Set(ledger.map(({ commit }) => commit)).size).toBe(ledger.length);
});

test('the ledger says of each commit that fixes a bug that it does', () => {
  const unlisted = withCommits.flatMap(({ code, fixedBy }) =>
    ledger.filter(
      ({ commit, verdict, codes }) => fixedBy.includes(commit) && !(verdict === 'fixes' && codes.includes(code)),
    ),
  );
  expect(unlisted).toEqual([]);
});

describe.skipIf(!KUBESPRAY_CLONE)("against Kubespray's history", () => {
  const history = new History(KUBESPRAY_CLONE);

  test('the ledger has every commit to roles and playbooks that a release of the catalog has', () => {
    const judged = new Set(ledger.map(({ commit }) => commit));
    const changes = [...history.changes().keys()];
    expect(changes.length).toBeGreaterThan(1500);
    expect(changes.filter((commit) => !judged.has(commit))).toEqual([]);
  });

  test('a hazard holds for exactly the tags and branch heads that have its cause and lack its fix', () => {
    const wrong = withCommits.flatMap((hazard) =>
      history.refs.flatMap((ref) =>
        holdsFor(hazard, catalog.load(ref.tag)) === history.has(hazard, ref) ? [] : `${hazard.code} ${ref.tag}`,
      ),
    );
    expect(wrong).toEqual([]);
  });

  test('`npm run ledger` would change no tag', () => {
    for (const hazard of withCommits) expect({ ...hazard, ...history.tagsOf(hazard) }).toEqual(hazard);
  });
});
