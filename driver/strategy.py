"""Puts the evaluator where Ansible would queue a task for a worker."""

import random
import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.plugins import loader as plugins
from ansible.plugins.strategy import StrategyBase
from ansible.template import Templar

import knowledge
import versions
from executor import Evaluator, Rehearsal

# `reset_connection` would load ssh, and `refresh_inventory` would read the hosts again.
SAFE_META_TASKS = ("end_host", "end_play", "end_role", "noop", "role_complete")
# Plays with no other roles give each host the facts and groups that other hosts read.
SHARED_ROLES = re.compile(r"defaults|facts|dynamic_groups|validate_inventory|bastion")


def copy_of(task: Any) -> Any:
    copy = task.copy(exclude_parent=True, exclude_tasks=True)
    copy._parent = task._parent
    return copy


def replace_workers(rehearsal: Rehearsal) -> None:
    """On the base class, because a play's `strategy:` outranks any setting."""
    no_queue = SimpleNamespace(send_callback=lambda *_, **__: None)

    def queue_task(self: Any, host: Any, task: Any, task_vars: dict[str, Any], play_context: Any) -> None:
        random.seed(0)
        own, seen = copy_of(task), copy_of(task)
        own.run_once = seen.run_once = Templar(loader=self._loader, variables=task_vars).template(task.run_once)
        evaluator = Evaluator(
            host, own, task_vars, play_context, self._loader, plugins, no_queue, self._variable_manager
        )
        evaluator.rehearsal = rehearsal
        evaluator.audience = list(self._hosts_cache) if own.run_once else [host.name]
        result = evaluator.run()
        if evaluator.is_loop_unknown:
            evaluator.mark(evaluator.results_of_task(), True)
        if result.get("failed"):
            result = evaluator.fail("error", result.get("msg"))
        seen.delegate_to = own.delegate_to
        self._pending_results += 1
        self._queued_task_cache[host.name, task._uuid] = {
            "host": host,
            "task": task,
            "task_vars": task_vars,
            "play_context": play_context,
        }
        with self._results_lock:
            self._results.append(versions.TaskResult(host, seen, result, {}))

    real_meta = StrategyBase._execute_meta

    def execute_meta(self: Any, task: Any, *args: object, **more: object) -> Any:
        return real_meta(self, task, *args, **more) if task.args.get("_raw_params") in SAFE_META_TASKS else []

    def on_event(_: Any, event: str, *args: Any, **__: object) -> None:
        """No evaluated task fails for Ansible, so this is a part of the playbook that it could not load."""
        if event == "v2_runner_on_failed":
            data = versions.data_of(args[0])
            raise RuntimeError(f"{args[0]._task.get_path()}: {data.get('reason') or data.get('msg')}")

    StrategyBase._queue_task, StrategyBase._execute_meta = queue_task, execute_meta
    TaskQueueManager.load_callbacks, TaskQueueManager.send_callback = lambda _: None, on_event


def skip_passive_hosts(rehearsal: Rehearsal, on_play: Callable[[Any], None]) -> None:
    """They stay out of the plays that do the work."""
    real_run = TaskQueueManager.run

    def run(self: Any, play: Any) -> Any:
        on_play(play)
        rehearsal.has_every_host = all(SHARED_ROLES.search(role.get_name()) for role in play.roles)
        if not rehearsal.has_every_host:
            hosts = [host for host in self._inventory.get_hosts(play.hosts) if host.name not in knowledge.passive_hosts]
            if not hosts:
                return self.RUN_OK
            self._inventory.restrict_to_hosts(hosts)
        return real_run(self, play)

    TaskQueueManager.run = run
