import type { SourceTree } from '../source-tree.js';
import { allTasks, moduleOf, type Task, textsIn } from './tasks.js';

/** Static pods are restarted by removing their containers. */
function restartedBy(handler: Task): string[] {
  const { args } = moduleOf(handler);
  if (/^(?:restart|reload)ed$/.test(String(args.state)) && /^[\w.@-]+$/.test(String(args.name)))
    return [String(args.name).replace(/\.service$/, '')];
  const command = textsIn(args).join(' ');
  const pods = /\b(?:rmp|rm -f)\b/.test(command)
    ? command.matchAll(/name[= ]['"]?(?:k8s_)?(?:POD_)?([a-z][a-z-]*[a-z])/g)
    : [];
  return [...pods].map(([, name]) => name!);
}

/** Gives the services that a task's `notify` restarts, through handlers that notify others too. */
export function restartsIn(source: SourceTree): (notify: unknown) => string[] {
  const handlers = allTasks(source, /\/handlers\/.+\.ya?ml$/).map((handler) => ({
    topics: textsIn([handler.name, handler.listen]),
    notifies: textsIn(handler.notify),
    restarts: restartedBy(handler),
  }));
  return (notify) => {
    const [topics, services] = [new Set(textsIn(notify)), new Set<string>()];
    for (const topic of topics) {
      for (const { notifies, restarts } of handlers.filter((each) => each.topics.includes(topic))) {
        for (const next of notifies) topics.add(next);
        for (const service of restarts) services.add(service);
      }
    }
    return [...services];
  };
}
