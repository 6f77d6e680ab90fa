"""Spares Ansible the work that it repeats. No result changes."""

import copy
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

import jinja2
from ansible.playbook.base import FieldAttributeBase
from ansible.playbook.role import Role
from ansible.playbook.task import Task
from ansible.plugins import loader as plugins
from ansible.plugins.lookup import template as template_lookup
from ansible.utils import vars as variables
from ansible.vars import manager

import versions


def once(real: Any, key_of: Callable[..., Hashable]) -> Any:
    known: dict[Hashable, Any] = {}

    def remembering(*args: Any, **more: Any) -> Any:
        key = key_of(*args, **more)
        if key not in known:
            known[key] = real(*args, **more)
        return known[key]

    return remembering


def compile_templates_once() -> None:
    """Ansible compiles an expression again each time it is read."""
    real: Any = jinja2.Environment.compile

    def key_of(env: jinja2.Environment, source: object) -> Hashable:
        syntax = (env.variable_start_string, env.block_start_string, env.comment_start_string, env.newline_sequence)
        # From 2.19 a condition comes as a syntax tree, whose text spells out all of it.
        text = (isinstance(source, str), str(source))
        return (text, type(env), env.trim_blocks, env.lstrip_blocks, versions.compile_options(), *syntax)

    compiled = once(real, key_of)

    def compile_once(env: jinja2.Environment, source: object, *args: object, **more: object) -> Any:
        return real(env, source, *args, **more) if args or more else compiled(env, source)

    setattr(jinja2.Environment, "compile", compile_once)  # noqa: B010


def copy_less() -> None:
    """Ansible copies every variable for each `lookup('template')`, and every string each time a role is loaded."""
    template_lookup.deepcopy = copy.copy
    for kind in versions.NEVER_CHANGED:
        kind.__deepcopy__ = lambda self, _: self
        kind.__copy__ = lambda self: self


def find_plugins_once() -> None:
    """Each new Jinja environment searches the collections for its filters and tests again."""

    def remembering(real: Any) -> Any:
        find = cache(real)
        return lambda name, *args, **more: real(name, *args, **more) if args or more else find(name)

    for loader in (plugins.filter_loader, plugins.test_loader):
        loader.get = remembering(loader.get)


def find_actions_once() -> None:
    """The strategy asks for the class of each task's action plugin, and most modules have none to find."""
    real = plugins.action_loader.get
    find = once(real, lambda name, **more: (name, str(more)))
    plugins.action_loader.get = lambda *args, **more: (find if more.get("class_only") else real)(*args, **more)


def list_connections_once() -> None:
    """To filter the facts for each task, Ansible lists the files of its connection plugins."""
    real = plugins.connection_loader.all
    paths = list(real(path_only=True))
    plugins.connection_loader.all = lambda *args, **more: paths if more == {"path_only": True} else real(*args, **more)


def merge_inventory_once() -> None:
    """The files of group_vars and host_vars are merged again for each task."""

    def key_of(_: Any, place: str | list[str], entities: list[Any], stage: str) -> Hashable:
        return (str(place), stage, *((type(each), each.name) for each in entities))

    for name in ("get_vars_from_inventory_sources", "get_vars_from_path"):
        setattr(manager, name, once(getattr(manager, name), key_of))
    check = variables._validate_mutable_mappings
    variables._validate_mutable_mappings = lambda a, b: (isinstance(a, dict) and isinstance(b, dict)) or check(a, b)


def merge_roles_once() -> None:
    """So are the defaults and variables of each role of the play, with those of all that it depends on."""

    def key_of(role: Any, dep_chain: list[Any] | None = None, **more: object) -> Hashable:
        return (role._uuid, *(each._uuid for each in dep_chain or ()), *more.items())

    def copying(get: Any) -> Any:
        return lambda *args, **more: dict(get(*args, **more))

    Role.get_default_vars = copying(once(Role.get_default_vars, key_of))
    Role.get_vars = copying(once(Role.get_vars, key_of))
    if hasattr(Role, "get_role_path"):
        Role.get_role_path = once(Role.get_role_path, lambda role: role._role_path)


def clean_facts_once() -> None:
    """A host's facts are copied and cleaned for each task."""

    def remembering(real: Any) -> Any:
        known: list[tuple[Any, Any]] = []

        def get(facts: Any) -> Any:
            for earlier, result in known:
                if earlier == facts:
                    return result
            known.insert(0, (copy.copy(facts), real(facts)))
            return known[0][1]

        return get

    for name in {"clean_facts", "namespace_facts", "wrap_var"} & vars(manager).keys():
        setattr(manager, name, remembering(getattr(manager, name)))


def copy_set_keywords() -> None:
    """A task has some fifty keywords, of which it sets a few. Ansible copies all, and asks its parents for all."""

    @cache
    def fields_of(kind: Any) -> set[str]:
        return {f"_{name}" for name in kind.fattributes}

    shared = ("_loader", "_variable_manager", "_origin", "_validated", "_finalized", "_uuid", "_ds")

    def copy_of(self: Any) -> Any:
        kind: Any = type(self)
        new, own = kind(), vars(self)
        vars(new).update({name: copy.copy(own[name]) for name in own.keys() & fields_of(kind)})
        vars(new).update({name: own[name] for name in shared if name in own})
        return new

    FieldAttributeBase.copy = copy_of
    # That is for a worker, which gets no parents.
    Task.squash = lambda _: None
    # For each item of a loop. The rest is for callbacks.
    Task.dump_attrs = lambda task: {"action": task.action, "run_once": task.run_once}


def inherit_once(task: Any) -> None:
    """A block asks all its parents for each keyword of each task. They are settled once one of its tasks runs."""
    if (block := task._parent) is not None and "_get_parent_attribute" not in vars(block):
        block._get_parent_attribute = cache(block._get_parent_attribute)


def take_all() -> None:
    compile_templates_once()
    copy_less()
    find_plugins_once()
    list_connections_once()
    find_actions_once()
    merge_inventory_once()
    merge_roles_once()
    clean_facts_once()
    copy_set_keywords()
