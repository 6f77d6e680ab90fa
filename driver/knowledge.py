"""Which values a rehearsal does not know, and what the present evaluation has read."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.loader import lookup_loader
from ansible.plugins.lookup import LookupBase
from ansible.vars.hostvars import HostVarsVars

import versions

# They only read variables and files.
SAFE_LOOKUPS = {
    "dict", "env", "file", "fileglob", "first_found", "flattened", "indexed_items", "inventory_hostnames", "items",
    "list", "nested", "sequence", "subelements", "template", "together", "varnames", "vars",
}  # fmt: skip
MISSING = object()

# By host: registers of tasks that did not run, and what was computed from them.
unknown_names: defaultdict[str, set[str]] = defaultdict(set)
# Hosts that other hosts stand for. They lack what later plays would have set.
passive_hosts: set[str] = set()
# The names that tasks have set in a play that left those hosts out.
set_without_them: set[str] = set()
# What came from the environment or from a file. It may be a secret, and may be another value next time.
looked_up: set[str] = set()
# The lookups that were not run.
stood_in: set[str] = set()
# What each fact was computed from.
sources: dict[str, list[str]] = {}
# Of the present evaluation. A dict keeps the order.
reads: dict[str, None] = {}
unknown_reads: set[str] = set()
# Of the whole of the present task: its loop, conditions and arguments. With `vars` among them it may be anything.
task_reads: set[str] = set()
# For each table that is being templated, the variables that it has read, with their raw values.
trails: list[dict[str, Any]] = []
# In a trail, these stand for reads that it cannot follow.
UNTRACED = {"hostvars", "vars", "lookup()"}


def short_name(name: str) -> str:
    return name.removeprefix("ansible.builtin.").removeprefix("ansible.legacy.")


def begin() -> None:
    reads.clear()
    unknown_reads.clear()


def note(variables: Any, name: str) -> None:
    if name not in reads:
        reads.update(dict.fromkeys([name, *sources.get(name, ())]))
    task_reads.add(name)
    host = variables.get("inventory_hostname")
    if name in unknown_names[host] or (host in passive_hosts and name not in variables and name in set_without_them):
        unknown_reads.add(name)


def on_read(variables: Any, name: str) -> None:
    note(variables, name)
    if trails:
        trails[-1][name] = variables.get(name, MISSING)


# Every name that a task has registered or set for any host.
set_by_tasks: set[str] = set()


class StandInLookup(LookupBase):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def run(self, terms: list[str], variables: object = None, **_: object) -> list[str]:
        if not lookup_loader.has_plugin(self.name):
            raise AnsibleError(f"The lookup plugin {self.name} was not found")
        if self.name == "password":
            length = next((word[7:] for word in str(terms[0]).split() if word.startswith("length=")), "20")
            return ["a" * min(int(length), 1000)]
        unknown_reads.add(f"lookup('{self.name}')")
        stood_in.add(self.name)
        return ["unknown"]


def guard_lookups() -> None:
    real = lookup_loader.get

    def get(name: str, *args: object, **more: object) -> Any:
        if trails and short_name(name) != "vars":
            trails[-1]["lookup()"] = MISSING
        if short_name(name) == "varnames":
            task_reads.add("vars")
        if short_name(name) not in SAFE_LOOKUPS:
            return StandInLookup(short_name(name))
        lookup = real(name, *args, **more)
        run = lookup.run

        def noting_values(*terms: object, **options: object) -> Any:
            values = run(*terms, **options)
            looked_up.update(str(value) for value in values)
            return values

        def noting_names(terms: list[object], variables: Any, **options: object) -> Any:
            for term in terms:
                on_read(variables, str(term))
            return run(terms, variables, **options)

        lookup.run = {"env": noting_values, "file": noting_values, "vars": noting_names}.get(short_name(name), run)
        return lookup

    lookup_loader.get = get


def watch_reads() -> None:
    """Also remembers the large tables: up to 2.18 Ansible templates all of `downloads` again for each key that is read."""
    real_of_host, real_has, real_names = HostVarsVars.__getitem__, HostVarsVars.__contains__, HostVarsVars.__iter__
    remembered: defaultdict[str, list[tuple[dict[str, Any], Any]]] = defaultdict(list)

    def is_current(trail: dict[str, Any], variables: Any) -> bool:
        return all(
            (now := variables.get(name, MISSING)) is was or (type(now) is type(was) and now == was)
            for name, was in trail.items()
        )

    def remember(variables: Any, name: str, read: Callable[[], Any]) -> Any:
        if not (name in ("downloads", "download") or name.endswith("_checksums")):
            return read()
        entry = next((each for each in remembered[name][:-9:-1] if is_current(each[0], variables)), None)
        if entry is None:
            trails.append({name: variables.get(name, MISSING)})
            try:
                entry = (trails[-1], read())
            finally:
                trail = trails.pop()
            if not UNTRACED & trail.keys():
                remembered[name].append(entry)
        for each in entry[0]:
            note(variables, each)
        if trails:
            trails[-1].update(entry[0])
        return entry[1]

    def of_host(self: Any, name: str) -> Any:
        note(self._vars, name)
        return real_of_host(self, name)

    def has(self: Any, name: str) -> Any:
        task_reads.add(name)
        return real_has(self, name)

    def names(self: Any) -> Any:
        task_reads.add("vars")
        return real_names(self)

    versions.intercept_reads(on_read, remember)
    HostVarsVars.__getitem__, HostVarsVars.__contains__, HostVarsVars.__iter__ = of_host, has, names
