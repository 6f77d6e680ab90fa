import { assembleSchedule } from '../../src/features/schedule/assemble.js';
import { rulesOf } from '../../src/features/schedule/rules.js';
import { knowledge } from '../support/planning.js';

export const minutesOf = (iso: string) => Date.parse(iso) / 60_000;

export const ALWAYS = [{ days: [1, 2, 3, 4, 5, 6, 7], start: 0, end: 0 }];

function stateOf(text: string, dates) {
  const [tag, kubeVersion] = text.split('/');
  const [major, minor, rank] = tag.slice(1).split('.');
  const release = { tag, line: `${major}.${minor}`, rank: Number(rank), released: true };
  return { tag, kubeVersion, release: { ...release, date: dates[tag] ?? '2020-01-01T00:00:00Z' } };
}

/** `states` reads "v2.29.1/1.33.7 v2.30.0/1.34.3": the start, then each run. A repeated state is a settings run. */
export function member(name: string, states: string, { minutes = 60, dates = {}, pin, file, ...more } = {} as any) {
  const all = states.split(' ').map((state) => stateOf(state, dates));
  const bare = ({ tag, kubeVersion }) => ({ tag, kubeVersion });
  const runs = all.slice(1).map((state, index) => ({
    ...state,
    from: bare(all[index]),
    kind: state.tag === all[index].tag && state.kubeVersion === all[index].kubeVersion ? 'settings' : 'upgrade',
    pending: false,
    minutes,
    basis: 'a test',
    components: [],
    edits: [],
    findings: [],
  }));
  const shares = [
    ...(pin ? [{ kind: 'pin', id: `pin ${pin}`, description: pin }] : []),
    ...(file ? [{ kind: 'version-file', id: `version ${file}`, description: file }] : []),
  ];
  const ends = { from: bare(all[0]), fromRelease: all[0].release, to: bare(all.at(-1)) };
  return {
    name,
    ...ends,
    basis: 'recorded',
    shares,
    finished: [],
    certificates: [],
    runs,
    findings: [],
    notChecked: [],
    ...more,
  };
}

export function scheduleOf(members, config, start: string, more = {}) {
  const request = { rules: rulesOf(config, knowledge), start: minutesOf(start), waivers: [], ...more };
  return assembleSchedule({ members, unreadable: [], leftOut: [] }, request);
}
