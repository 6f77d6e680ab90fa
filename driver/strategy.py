"""Puts the evaluator where Ansible would queue a task for a worker."""

import re
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any

from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.plugins import loader as plugins
from ansible.plugins.strategy import StrategyBase
from ansible.template import Templar

import knowledge
import shortcuts
import versions
from executor import Evaluator, Rehearsal
from followers import Followers

# `reset_connection` would load ssh, and `refresh_inventory` would read the hosts again.
SAFE_META_TASKS = ("end_host", "end_play", "end_role", "noop", "role_complete")
# Plays with no other roles give each host the facts and groups that other hosts read.
SHARED_ROLES = re.compile(r"defaults|facts|dynamic_groups|validate_inventory|bastion")


def copy_of(task: Any) -> Any:
    copy = task.copy(exclude_parent=True, exclude_tasks=True)
    copy._parent = task._parent
    return copy


def replace_workers(rehearsal: Rehearsal, followers: Followers) -> None:
    """On the base class, because a play's `strategy:` outranks any setting."""
    no_queue = SimpleNamespace(send_callback=lambda *_, **__: None)

    def queue_task(self: Any, host: Any, task: Any, task_vars: dict[str, Any], play_context: Any) -> None:
        shortcuts.inherit_once(task)
        run_once = task.run_once
        if isinstance(run_once, str):
            run_once = Templar(loader=self._loader, variables=task_vars).template(run_once)

        def evaluate(host: Any, variables: dict[str, Any], audience: list[str]) -> Evaluator:
            own = copy_of(task)
            own.run_once = run_once
            evaluator = Evaluator(
                host, own, variables, play_context, self._loader, plugins, no_queue, self._variable_manager
            )
            evaluator.perform(rehearsal, audience)
            return evaluator

        def evaluate_follower(host: Any) -> Evaluator:
            play = task.get_play()
            variables = self._variable_manager.get_vars(
                play=play, host=host, task=task, _hosts=self._hosts_cache, _hosts_all=self._hosts_cache_all
            )
            self.add_tqm_variables(variables, play=play)
            return evaluate(host, variables, [host.name])

        @cache
        def as_seen(is_for_all: bool, delegate: object) -> Any:
            seen = copy_of(task)
            seen.run_once, seen.delegate_to = is_for_all, delegate
            return seen

        led = evaluate(host, task_vars, list(self._hosts_cache) if run_once else [host.name])
        for each, evaluator in [(host, led), *followers.follow(led, evaluate_follower)]:
            seen = as_seen(bool(run_once) and each is host, evaluator._task.delegate_to)
            self._pending_results += 1
            self._queued_task_cache[each.name, task._uuid] = {
                "host": each,
                "task": task,
                "task_vars": task_vars,
                "play_context": play_context,
            }
            with self._results_lock:
                self._results.append(versions.TaskResult(each, seen, evaluator.result, {}))

    real_meta = StrategyBase._execute_meta

    def execute_meta(self: Any, task: Any, play_context: Any, iterator: Any, target_host: Any) -> Any:
        if task.args.get("_raw_params") not in SAFE_META_TASKS:
            return []
        knowledge.task_reads.clear()
        results = real_meta(self, task, play_context, iterator, target_host)
        followers.after_meta(target_host)
        return results

    def on_event(_: Any, event: str, *args: Any, **__: object) -> None:
        """No evaluated task fails for Ansible, so this is a part of the playbook that it could not load."""
        if event == "v2_runner_on_failed":
            data = versions.data_of(args[0])
            raise RuntimeError(f"{args[0]._task.get_path()}: {data.get('reason') or data.get('msg')}")

    StrategyBase._queue_task, StrategyBase._execute_meta = queue_task, execute_meta
    TaskQueueManager.load_callbacks, TaskQueueManager.send_callback = lambda _: None, on_event


def skip_passive_hosts(rehearsal: Rehearsal, followers: Followers, on_play: Callable[[Any], None]) -> None:
    """They stay out of the plays that do the work, and so do the followers."""
    real_run = TaskQueueManager.run

    def run(self: Any, play: Any) -> Any:
        on_play(play)
        rehearsal.has_every_host = all(SHARED_ROLES.search(role.get_name()) for role in play.roles)
        if rehearsal.has_every_host:
            followers.start_play([])
            return real_run(self, play)
        hosts = [
            host
            for host in self._inventory.get_hosts(play.hosts)
            if host.name not in knowledge.passive_hosts and host.name not in followers.leaders
        ]
        followers.start_play(self._inventory.get_hosts(play.hosts, ignore_restrictions=True))
        if not hosts:
            return self.RUN_OK
        self._inventory.restrict_to_hosts(hosts)
        return real_run(self, play)

    TaskQueueManager.run = run
