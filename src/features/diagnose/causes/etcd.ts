import { listWords } from '../../../model/words.js';
import { type Asked, type Rule, whyNoAnswer, type Words } from './cause.js';

const ETCD_LOOK = ['journalctl -u etcd --no-pager -n 50', 'etcdctl.sh endpoint health --cluster'];

export const ETCD_RULES: readonly Rule[] = [
  {
    code: 'etcd-data-damaged',
    error:
      /walpb: crc mismatch|wal: (?:file not found|max entry size)|failed to find database snapshot file|etcdserver: corrupt cluster|alarm:CORRUPT|cluster cannot be downgraded|freepages: failed to get all reachable/,
    say: (_, { host }) => ({ message: `etcd cannot use its data, as seen from ${host}.`, onNode: ETCD_LOOK }),
  },
  {
    code: 'etcd-unhealthy',
    error: /database space exceeded|alarm:NOSPACE/,
    say: () => ({
      message: "etcd's database has reached its quota, and takes no more writes.",
      remedy: 'Compact and defragment it, and disarm the alarm.',
      onNode: ['etcdctl.sh endpoint status --cluster', 'etcdctl.sh alarm list'],
    }),
  },
  {
    code: 'etcd-unhealthy',
    error: /Peer URLs already exists|not enough started members|cluster ID mismatch|has already been bootstrapped/,
    say: ([shown], { host }) => ({
      message: shown.startsWith('not enough')
        ? 'etcd takes no new member while one on its list has not started.'
        : `etcd's list of members does not agree with the data on ${host}: an earlier attempt added it, or its data is new or of another cluster.`,
      remedy: 'Compare the members with the inventory. Remove one that never started before you go on.',
      onNode: ['etcdctl.sh member list', ...ETCD_LOOK],
    }),
  },
  {
    code: 'etcd-unhealthy',
    error:
      /unhealthy cluster|is unhealthy: failed to|etcd cluster is (?:unavailable|not healthy)|etcdserver: (?:no leader|request timed out|leader changed)|"logger":"(?:etcd-)?client".*(?:DeadlineExceeded|Unavailable)|^url: \S+:23\d\d\/health$/m,
    say: (_, asked) => unhealthyEtcd(asked),
  },
  {
    code: 'etcd-unhealthy',
    task: /etcd.* to be healthy|etcd.*cluster is healthy|wait for etcd|Backup etcd v\d data|Join Member/i,
    error: /deadline exceeded|refused|timed out|Status code was|unhealthy|^$/i,
    say: (_, asked) => unhealthyEtcd(asked),
  },
];

function unhealthyEtcd(asked: Asked): Words {
  const { stop, host } = asked;
  const members = [...stop.text.all.matchAll(/^(https?:\/\/\S+) is unhealthy/gm)].map(([, member = '']) => member);
  const which = members.length > 0 ? `: no good answer from ${listWords([...new Set(members)], 3)}` : '';
  const tls = /x509: [^"\\]{1,120}|tls: bad certificate/.exec(stop.text.all)?.[0];
  return {
    message: `etcd is not healthy, as seen from ${host}${which}. ${tls ? `TLS fails with "${tls}".` : whyNoAnswer(asked)}`,
    remedy:
      'Make every member healthy before you go on: a run restarts them. If most have lost their data, only a restore is safe.',
    onNode: ETCD_LOOK,
    isSymptom: true,
  };
}
