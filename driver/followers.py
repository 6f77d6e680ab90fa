"""Workers that differ from another only in some variables stay out of the plays, and follow that leader.

A follower takes its leader's result of each task, and gets its own only where the task read what differs. One whose
variables lead to other tasks is a stray: kplan rehearses again, with that host in the plays.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import knowledge
from executor import INCLUDES, Evaluator
from knowledge import MISSING

# With the addresses that kplan names, these tell like hosts apart. kplan has seen to it that they test alike.
IDENTITY = re.compile(r"inventory_hostname(_short)?")


@dataclass
class Follower:
    host: Any
    leader: Any
    # The inventory's variables in which it differs.
    settings: set[str]
    # Its name, addresses and facts, and all else that differs at the start of the play.
    identity: set[str] = field(default_factory=set)

    def has_own_value_in(self, reads: set[str]) -> bool:
        return "vars" in reads or bool(reads & self.settings)


class AllStrayed(Exception):  # noqa: N818
    """The rest of this rehearsal would be of no use."""


def is_same(a: object, b: object) -> bool:
    """`==` would open an encrypted value, and take 1 for true."""
    if a is b:
        return True
    if isinstance(a, dict) and isinstance(b, dict):
        return is_same([*a.items()], [*b.items()])
    if isinstance(a, (list, tuple)) and isinstance(b, (list, tuple)):
        return len(a) == len(b) and all(map(is_same, a, b))
    return type(a) is type(b) and isinstance(a, (str, int, float)) and a == b


def course_of(evaluator: Evaluator) -> object:
    """What decides which tasks come after this one."""
    if evaluator.action not in {*INCLUDES, "group_by"}:
        return None
    return (evaluator.result, evaluator.included, evaluator.gate.is_unknown, evaluator.gate.is_likely)


def leaves_values(evaluator: Evaluator) -> bool:
    """A file, a known result or the items of an include could hold the host's own name or address."""
    items = evaluator.result.get("results") or [evaluator.result]
    if all(each.get("skipped") for each in items):
        return False
    if evaluator.action in INCLUDES:
        return "results" in evaluator.result
    has_facts = any("ansible_facts" in each for each in items)
    return bool(evaluator.found.files or has_facts or evaluator.marked - evaluator.lost)


class Followers:
    def __init__(self, leaders: dict[str, str], own_to_a_host: str) -> None:
        self.leaders, self.own_to_a_host = leaders, re.compile(own_to_a_host)
        self.all: dict[str, Follower] = {}
        self.in_play: list[Follower] = []
        self.strays: list[str] = []
        # All that went into each result of a task, on any host.
        self.inputs: defaultdict[str, set[str]] = defaultdict(set)

    def meet(self, inventory: Any, variables: Any) -> None:
        """Before any task, so that only the inventory counts."""
        self.variables = variables
        for names in self.leaders.items():
            host, leader = map(inventory.get_host, names)
            if host and leader:
                own = {each for each in self.differences(host, leader) if not IDENTITY.fullmatch(each)}
                settings = {each for each in own if not self.own_to_a_host.fullmatch(each)}
                self.all[host.name] = Follower(host, leader, settings)

    def differences(self, *hosts: Any) -> set[str]:
        first, second = (self.variables.get_vars(host=host, include_hostvars=False) for host in hosts)
        names = first.keys() | second.keys()
        return {name for name in names if not is_same(first.get(name, MISSING), second.get(name, MISSING))}

    def start_play(self, hosts: list[Any]) -> None:
        """`hosts` are those of a play that the followers stay out of."""
        self.in_play = [each for each in self.all.values() if each.host in hosts]
        for each in self.in_play:
            each.identity = self.differences(each.host, each.leader)
            if "group_names" in each.identity or each.leader not in hosts:
                self.stray(each)

    def stray(self, follower: Follower) -> None:
        self.strays.append(follower.host.name)
        self.in_play = [each for each in self.in_play if each is not follower]
        del self.all[follower.host.name]
        if not self.all:
            raise AllStrayed

    def with_inputs(self, names: set[str]) -> set[str]:
        return names.union(*(self.inputs[name] for name in names & self.inputs.keys()))

    def note(self, evaluator: Evaluator) -> set[str]:
        """All that the task depends on."""
        reads = self.with_inputs({*evaluator.task_reads, *evaluator.gate.reads})
        for name in {*evaluator.marked, *evaluator.results_of_task()}:
            self.inputs[name] |= reads
        return reads

    def after_meta(self, host: Any) -> None:
        """It may have ended the host's play."""
        reads = self.with_inputs(knowledge.task_reads)
        for each in self.in_play:
            if each.leader is host and each.has_own_value_in(reads):
                self.stray(each)

    def follow(self, led: Evaluator, evaluate: Callable[[Any], Evaluator]) -> list[tuple[Any, Evaluator]]:
        """After any host's task. Gives the followers that need a result of it, each with that result's evaluator."""
        if not self.all:
            return []
        reads, task, is_valued = self.note(led), led._task, leaves_values(led)
        # In batches, any host may be the one that runs a task for all.
        is_for_each = not task.run_once or bool(task.get_play().serial)
        results = []
        for each in [each for each in self.in_play if each.leader.name in led.audience]:
            differs = each.has_own_value_in(reads) or (is_valued and reads & each.identity)
            if differs and is_for_each and each.leader is led._host:
                own = evaluate(each.host)
                self.note(own)
                if course_of(own) != course_of(led):
                    self.stray(each)
            else:
                own = led
                self.inherit(led, each)
            if led.action not in INCLUDES and (own.marked or "ansible_facts" in own.result or course_of(own)):
                results.append((each.host, own))
        return results

    def inherit(self, led: Evaluator, follower: Follower) -> None:
        name, task, rehearsal = follower.host.name, led._task, led.rehearsal
        if led.marked:
            knowledge.unknown_names[name] = (knowledge.unknown_names[name] - led.marked) | led.lost
        if gate := rehearsal.gates.get((follower.leader.name, task._uuid)):
            rehearsal.gates[name, task._uuid] = gate
        if not task.run_once:
            rehearsal.report.add(led.found, name)
