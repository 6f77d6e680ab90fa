"""Questions about Ansible's tasks and handlers."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from ansible.playbook.block import Block

from knowledge import short_name


def parents_of(task: Any) -> Iterator[Any]:
    while (task := task._parent) is not None:
        yield task


def is_rescued(task: Any) -> bool:
    child = task
    for parent in parents_of(task):
        if getattr(parent, "rescue", None) and any(each._uuid == child._uuid for each in parent.block):
            return True
        child = parent
    return False


def command_of(args: dict[str, Any]) -> str:
    parts = [args.get(key) or "" for key in ("_raw_params", "cmd", "argv")]
    return " ".join(" ".join(map(str, part)) if isinstance(part, list) else str(part) for part in parts)


def drains(task: Any) -> bool:
    return (
        short_name(task.action) in ("command", "shell")
        and re.search(r"kubectl\W*\s+drain\s+(?!--help)", command_of(task.args)) is not None
    )


def flattened(blocks: list[Any]) -> Iterator[Any]:
    for each in blocks:
        yield from flattened(each.block) if isinstance(each, Block) else [each]


def as_list(names: str | list[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or [])


@cache
def handlers_of_roles(play: Any) -> list[Any]:
    """Ansible adds them only to its own copy of the play."""
    return list(play.compile_roles_handlers())


def services_restarted(task: Any) -> list[str]:
    """Follows handlers that notify others. Static pods are restarted by removing their containers."""
    topics, services = as_list(task.notify), set()
    play = task.get_play()
    handlers = list(flattened([*handlers_of_roles(play), *play.handlers]))
    for topic in topics:
        for handler in handlers:
            if topic not in (handler.name, handler.get_name(), *as_list(handler.listen)):
                continue
            topics.extend(each for each in as_list(handler.notify) if each not in topics)
            if handler.args.get("state") in ("restarted", "reloaded") and "{{" not in str(handler.args.get("name")):
                services.add(str(handler.args.get("name")).removesuffix(".service"))
            if re.search(r"\b(?:rmp|rm -f)\b", command := command_of(handler.args)):
                services.update(re.findall(r"name[= ]['\"]?(?:k8s_)?(?:POD_)?([a-z][a-z-]*[a-z])", command))
    return sorted(services)
