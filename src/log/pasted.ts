// What becomes of Ansible's lines when someone pastes them into a report.

/** Ansible's own lines, indented. */
export const MOVED = /^ +(?:(?:fatal|failed|ok|changed|skipping): \[|\.\.\.ignoring|TASK \[|PLAY |\S+ +: ok=\d)/;

/** Where a line of Ansible's begins, if the line breaks are lost. */
export const RUN_TOGETHER =
  /(?=fatal: \[[^\]]{1,500}\]:? [FU={]|failed: \[[^\]]{1,500}\] [(=]|(?:ok|changed|skipping): \[|TASK \[|PLAY (?:\[|RECAP)|\.\.\.ignoring)/;

/** The halves of a banner that is wrapped, or cut off. */
export const BANNER_START = /^(?:T?A?SK|RUNNING HANDLER) \[[^\]]{10,300}$/;
export const BANNER_END = /^[^[\]]{0,200}\](?: +\*+| *$)/;

/** A selection with the mouse often misses the first letters. The name may hold one pair of brackets. */
const BANNER = /^(?:[^"]{0,100}?(?:TASK|RUNNING HANDLER)|A?SK|Task):? ?\[((?:[^[\]]|\[[^[\]]*\]){1,400})\][ *]*(.*)/s;

export interface Banner {
  isPlay: boolean;
  name: string;
  /** What follows it on its line. */
  rest?: string;
}

/** A task's banner, with anything around it. */
export function bannerIn(line: string): Banner | undefined {
  const [, name, rest] = BANNER.exec(line) ?? [];
  return name === undefined ? undefined : { isPlay: false, name, rest };
}

const AFTER_WORDS = /^.{0,80}?(?:atal|ailed): (\[[^\]]+\](?:: (?:FAILED|UNREACHABLE)!| \(item=).*)/s;
const WITHOUT_HOST = /^(?:fatal: |.{0,80}?(?=FAILED! *=>))(.*)/s;
/** The rest of a failed command's result. Ansible's own lines that quote one have these marks. */
const WITHOUT_START = /^(?!<|FAILED - |.*=>).*?("msg": "non-zero return code", "rc": .*)/s;
const RESULT_ALONE =
  /^(?:\(item=.{0,500}?\) )?(?:=> *)?(\{(?=.*"(?:msg|stderr|assertion)": )"(?:ansible_\w+|assertion|attempts|changed|cmd|failed|msg)": .*)/s;

/** The line of a failure that has lost its start or gained another, with `fatal: ` put back. */
export function failureIn(line: string, isExcerpt: boolean): string | undefined {
  const named = AFTER_WORDS.exec(line)?.[1];
  if (named !== undefined) return `${named.includes('] (item=') ? 'failed' : 'fatal'}: ${named}`;
  const result =
    WITHOUT_START.exec(line)?.[1]?.replace(/^/, '{') ?? (isExcerpt ? RESULT_ALONE.exec(line)?.[1] : undefined);
  const text = WITHOUT_HOST.exec(line)?.[1] ?? (result && `=> ${result}`);
  return text === undefined ? undefined : `fatal: ${text}`;
}
