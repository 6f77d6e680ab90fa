import { isRecord, parseTasks } from '../tasks.js';
import type { SourceTree } from '../source-tree.js';

export type Task = Record<string, unknown>;

const KEYWORD =
  /^(?:name|when|vars|tags|notify|listen|register|loop|loop_control|with_\w+|become\w*|delegate_\w+|run_once|environment|args|until|retries|delay|changed_when|failed_when|ignore_\w+|no_log|check_mode|diff|throttle|async|poll|connection|any_errors_fatal|timeout|module_defaults)$/;

export function tasksIn(node: unknown): Task[] {
  return (Array.isArray(node) ? node : []).filter(isRecord);
}

/** Without its collection's name. Arguments written as `a=b c=d` become a map, and any other text is under `raw`. */
export function moduleOf(task: Task): { module: string; args: Task } {
  const key = Object.keys(task).find((each) => !KEYWORD.test(each)) ?? '';
  const written = task[key];
  const pairs = typeof written === 'string' ? [...written.matchAll(/(?:^| )(\w+)=((?:\{\{.*?\}\}|\S)+)/g)] : [];
  const args = isRecord(written)
    ? written
    : { ...Object.fromEntries(pairs.map(([, name, value]) => [name!, value])), raw: written };
  return { module: key.replace(/^\w+\.\w+\./, ''), args: { ...(isRecord(task.args) && task.args), ...args } };
}

/** Every task of the files whose path matches, also those in blocks. */
export function allTasks(source: SourceTree, paths: RegExp): Task[] {
  const flattened = (node: unknown): Task[] =>
    tasksIn(node).flatMap((task) => [
      task,
      ...['block', 'rescue', 'always', 'tasks', 'pre_tasks', 'post_tasks'].flatMap((key) => flattened(task[key])),
    ]);
  return [...source].flatMap(([path, file]) => (paths.test(path) ? flattened(parseTasks(file, path).content) : []));
}

export function textsIn(node: unknown): string[] {
  if (typeof node === 'string') return [node];
  return typeof node === 'object' && node !== null ? Object.values(node).flatMap(textsIn) : [];
}

/** Those of `candidates` that a name with templates in it may mean, each with what its plain variables would have to be. */
export function expand(
  written: string,
  candidates: Iterable<string>,
): { match: string; values: [name: string, value: string][] }[] {
  const parts = written.trim().split(/\{\{(.*?)\}\}/s);
  const pattern = new RegExp(`^${parts.map((part, at) => (at % 2 ? '(.*)' : part.replace(/\W/g, '\\$&'))).join('')}$`);
  const names = parts.filter((_, at) => at % 2).map((part) => part.trim());
  return [...candidates].flatMap((match) => {
    const values = pattern.exec(match)?.slice(1);
    return values ? { match, values: values.map((value, at): [string, string] => [names[at]!, value]) } : [];
  });
}

export function withItem(text: string, item: unknown): string {
  return text.replace(/\{\{ *item(?:\.(\w+))? *\}\}/g, (whole, field: string | undefined) => {
    const value = field === undefined ? item : isRecord(item) && item[field];
    return typeof value === 'string' ? value : whole;
  });
}
