export type Trait =
  /** It follows from Kubernetes or the cluster, whatever a release's playbook says. */
  | 'anyRelease'
  /** It foretells an assert or a look-up of the playbook, which a rehearsal evaluates for itself. */
  | 'foretellsTask'
  /** It can be judged where the release is not known, or where the Kubernetes version is not. */
  | 'needsNoRelease'
  | 'needsNoVersion'
  /** A run goes too far, and can be split. */
  | 'skip'
  /** It stands for the edit that makes a run what it is: that of the pin or of `kube_version`. */
  | 'movesVersion'
  /** What a change says on its own authority. */
  | 'claim'
  | 'neverWaived'
  /** Discovery had to choose. */
  | 'choice'
  /** An operating system that a later run needs takes time to roll out, so `preflight` shows it early. */
  | 'aboutNodeSystem'
  | 'aboutRecord'
  /** It may end by itself as pods start, so `verify --wait` asks again. */
  | 'passesWithTime'
  /** Also listed where what cannot affect the verdict is left out, as notes are without --verbose. */
  | 'alwaysListed';

export type Row = readonly [severity: 'blocker' | 'warning' | 'info' | 'not checked', ...Trait[]];
