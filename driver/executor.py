"""Evaluates one task for one host, in place of running it. Ansible's own executor keeps the loops."""

import json
import random
import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from traceback import extract_tb
from types import SimpleNamespace
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins import loader as plugins
from ansible.template import Templar

import downloads
import guards
import knowledge
import rendered
import versions
from healthy_cluster import SKETCHES, Result, assumed_facts, known_result, usual_result
from report import Failure, Fetcher, File, Found, Level, Report
from tasks import command_of, drains, is_rescued, parents_of, services_restarted

# These only compute. Every other task has its arguments templated, and no more.
PURE_ACTIONS = {"add_host", "assert", "fail", "group_by", "include_vars", "set_fact", "template"}
INCLUDES = {"include", "include_role", "include_tasks"}
CONTROLLER_FAULT = re.compile(
    r"Could not load \"|No (filter|test) named|Failed to import|install .*(netaddr|jmespath)|requires python"
    r"|The (filter|lookup|test) plugin \S+ (was not found|failed to load)"
)
# What stands in for a node's answer has the right type, so these come from a setting.
WRONG_TYPE = re.compile(
    r"can only concatenate|unsupported operand|not supported between|is not iterable|requires a dictionary"
    r"|has no attribute '(items|keys|values)'|expects dictionaries|failed to combine variables"
)


@dataclass
class Gate:
    """The conditions that lead to a task."""

    is_unknown: bool = False
    # With the usual results in place of the unknown ones, the task would run.
    is_likely: bool = True
    reads: list[str] = field(default_factory=list)


@dataclass
class Rehearsal:
    kubespray: str
    facts: dict[str, Result]
    report: Report = field(default_factory=Report)
    # The present play has the passive hosts too.
    has_every_host: bool = True
    # What an include passes on to its tasks, by host and task.
    gates: dict[tuple[str, str], Gate] = field(default_factory=dict)


class Evaluator(versions.Executor):
    rehearsal: Rehearsal
    # The hosts that get its results: all of the play's under `run_once`.
    audience: list[str]
    found: Found
    gate = Gate()
    is_loop_unknown = False
    loop_reads: tuple[str, ...] = ()
    # In a loop, one unknown item makes the whole result unknown.
    lost: frozenset[str] = frozenset()
    # The results of which it has said whether they are known.
    marked: frozenset[str] = frozenset()
    # Up to 2.18 an include's result has the name of its role as a template.
    included: tuple[object, ...] = ()

    @property
    def place(self) -> str:
        return str(self._task.get_path() or "?").removeprefix(f"{self.rehearsal.kubespray}/")

    @property
    def action(self) -> str:
        return knowledge.short_name(self._task.action)

    def perform(self, rehearsal: Rehearsal, audience: list[str]) -> None:
        self.rehearsal, self.audience, self.found = rehearsal, audience, Found()
        random.seed(0)
        knowledge.task_reads.clear()
        self.result: Result = self.run()
        if self.is_loop_unknown:
            self.mark(self.results_of_task(), True)
        if self.result.get("failed"):
            self.result = self.fail("error", self.result.get("msg"))
        self.task_reads = set(knowledge.task_reads)
        rehearsal.report.add(self.found, self._host.name)

    def results_of_task(self) -> list[str]:
        facts = [name for name in self._task.args if name != "cacheable"] if self.action == "set_fact" else []
        return facts + ([self._task.register] if self._task.register else [])

    def mark(self, names: list[str], is_unknown: bool) -> None:
        task = self._task
        self.lost |= set(names if is_unknown else [])
        self.marked |= set(names)
        knowledge.set_by_tasks.update(names)
        if not self.rehearsal.has_every_host:
            knowledge.set_without_them.update(names)
        for host in self.audience + ([str(task.delegate_to)] if task.delegate_facts and task.delegate_to else []):
            knowledge.unknown_names[host] = (knowledge.unknown_names[host] - set(names)) | self.lost

    def give_up(self) -> Result:
        """Its results are unknown, so that what follows from a failure is not reported too."""
        self.mark(self.results_of_task(), True)
        return {**usual_result(), "skipped": True}

    def level_of(self, kind: str, message: str) -> Level:
        if "ansible_version." in message or "ansible_version.yml" in self.place:
            return "window"
        if kind == "driver" or CONTROLLER_FAULT.search(message):
            return "controller"
        is_about_facts = re.search(
            r"'ansible_\w+' is undefined|attribute '(ansible_\w+|services|packages)'", message
        ) or ("has no attribute" in message and "ansible_facts" in knowledge.reads)
        if not self.gate.is_likely or self.is_loop_unknown or is_about_facts or "a rehearsal does not" in message:
            return "unknown"
        if knowledge.unknown_reads:
            return "likely" if self.fails_by_itself(kind, message) else "unknown"
        return "likely" if self.gate.is_unknown else "certain"

    def fails_by_itself(self, kind: str, message: str) -> bool:
        """A long template reads many values. One that is unknown must not hide a fault in the rest."""
        undefined = re.search(r"'(\w+)' is undefined", message)
        if undefined:
            return undefined[1] not in knowledge.set_by_tasks
        return bool(WRONG_TYPE.search(message)) or (kind == "invalid" and self.action == "template")

    def fail(self, kind: str, problem: object) -> Result:
        task, report = self._task, self.rehearsal.report
        message = re.sub(r"\n+The error appears to be in.*", "", str(problem), flags=re.DOTALL)
        if not (task.ignore_errors is True or is_rescued(task)):
            reads = [*knowledge.reads, *self.loop_reads]
            failure = Failure(
                self.level_of(kind, message),
                kind,
                self.place,
                str(task.name or task.action),
                message,
                report.has_drained,
                reads,
                self.gate.reads,
            )
            self.found.failures.append(failure)
        return self.give_up()

    def _get_loop_items(self) -> Any:
        knowledge.begin()
        try:
            return super()._get_loop_items()
        except Exception as error:  # noqa: BLE001 - It counts only if the conditions hold, as in Ansible.
            self._loop_eval_error = error
            return None
        finally:
            self.is_loop_unknown, self.loop_reads = bool(knowledge.unknown_reads), tuple(knowledge.reads)

    def may_run(self, templar: Any, variables: dict[str, Any]) -> bool:
        """One condition that is known to be false skips the task. An unknown one only makes it uncertain."""
        above = [
            gate
            for parent in parents_of(self._task)
            if (gate := self.rehearsal.gates.get((self._host.name, parent._uuid)))
        ]
        self.gate = gate = Gate(any(each.is_unknown for each in above), all(each.is_likely for each in above))
        for condition in self._task.when:
            knowledge.begin()
            try:
                holds = self.holds(condition, templar, variables)
            except Exception as error:
                if versions.is_not_boolean(error) and gate.is_likely:
                    # The type of a node's answer is known, even where its value is not.
                    gate.is_unknown |= bool(knowledge.unknown_reads)
                    knowledge.unknown_reads.clear()
                    raise
                if self._loop_eval_error is not None and not knowledge.unknown_reads:
                    break
                if not knowledge.unknown_reads and not self.is_loop_unknown and gate.is_likely:
                    raise
                gate.is_unknown, gate.is_likely = True, False
                continue
            gate.reads = [*knowledge.reads, *gate.reads]
            if knowledge.unknown_reads:
                gate.is_unknown, gate.is_likely = True, gate.is_likely and holds
            elif not holds:
                return False
        gate.reads += above[0].reads if above else []
        gate.is_unknown |= self.is_loop_unknown
        knowledge.begin()
        return True

    def evaluate_item(self, variables: dict[str, Any]) -> Result:
        task, templar = self._task, Templar(loader=self._loader, variables=variables)
        self.rehearsal.report.evaluated.add(self.place)
        try:
            if not self.may_run(templar, variables):
                self.mark(
                    self.results_of_task() if self.is_loop_unknown else [task.register] if task.register else [],
                    self.is_loop_unknown,
                )
                return {"changed": False, "skipped": True}
            self.rehearsal.report.has_drained |= drains(task)
            if not self.gate.is_likely:
                self.rehearsal.report.unknown.add(self.place)
                # A healthy node has what it needs, but the list of downloads is for nodes that have nothing.
                if downloads.may_fetch(self.action, task.args):
                    self.resolve_delegate(templar, variables)
                    task.args = versions.templated_arguments(task.args, templar, variables)
                    self.note_downloads()
                return self.give_up()
            if self._loop_eval_error is not None:
                raise self._loop_eval_error
            if task.delegate_to:
                self.resolve_delegate(templar, variables)
                knowledge.begin()
            return self.evaluate(templar, variables)
        except rendered.Invalid as error:
            return self.fail("invalid", error)
        except (AnsibleError, guards.Refused) as error:
            return self.fail("error", error)
        except Exception as error:  # noqa: BLE001 - A filter may raise anything. The rest is the driver's own fault.
            is_from_template = any(
                "jinja2" in frame.filename or frame.filename == "<template>"
                for frame in extract_tb(error.__traceback__)
            )
            return self.fail("error", error) if is_from_template else self.fail("driver", repr(error))

    def evaluate(self, templar: Any, variables: dict[str, Any]) -> Result:
        task, action = self._task, self.action
        if action in INCLUDES:
            return self.include(templar)
        if action in ("setup", "gather_facts"):
            return self.gather_facts(variables)
        if action in ("service_facts", "package_facts", "getent"):
            self.mark(["services", "packages", f"getent_{task.args.get('database')}"], True)
        if action == "debug":
            return self.give_up()
        # An assertion is no template, and its messages count only once it has failed.
        held = {key: task.args.pop(key) for key in ("that", "success_msg") if action == "assert" and key in task.args}
        task.untemplated_args = {**task.args, **held}
        task.args = versions.templated_arguments(task.args, templar, variables)
        if "that" in held:
            task.args["that"] = versions.assertions_of(held["that"], templar)
        return self.compute(templar, variables) if action in PURE_ACTIONS else self.pretend(templar)

    def include(self, templar: Any) -> Result:
        args = versions.include_arguments(self._task.args, templar)
        result = {"include_args": args}
        if self.action != "include_role":
            result["include"] = templar.template(args.pop("_raw_params"))
        self.included += tuple(templar.template(args[key]) for key in args if re.fullmatch(r"name|role|\w+_from", key))
        self.rehearsal.gates[self._host.name, self._task._uuid] = self.gate
        return result

    def gather_facts(self, variables: dict[str, Any]) -> Result:
        host = self._task.delegate_to or self._host.name
        own = variables["hostvars"][host]
        knowledge.task_reads.add("inventory_hostname")

        def variable(name: str) -> str | None:
            try:
                return str(own[name]) if name in own else None
            except Exception:  # noqa: BLE001 - It reads the facts themselves, or fails where a task needs it.
                return None

        return {"ansible_facts": {**assumed_facts(host, variable), **self.rehearsal.facts.get(host, {})}}

    def pretend(self, templar: Any) -> Result:
        task = self._task
        content, stdin = task.args.get("content"), task.args.get("stdin")
        if self.action == "copy" and content is not None:
            self.keep(task.args["dest"], content if isinstance(content, str) else json.dumps(content))
        stdin = json.dumps(stdin) if isinstance(stdin, dict) else str(stdin)
        if re.search(r'^kind:|^\s*\{.*"kind":', stdin, re.MULTILINE):
            for document in rendered.parse("manifest.yaml", stdin) or []:
                self.keep(f"manifest {rendered.name_of_manifest(document)}", stdin, [document])
        self.note_downloads()
        render = partial(versions.render, templar=templar)
        known = known_result(task.register, command_of(task.args), render) if task.register else None
        self.mark(self.results_of_task(), known is None)
        return {**usual_result(), **(known or {})}

    def note_downloads(self) -> None:
        task, found = self._task, self.found
        host = str(task.delegate_to or self._host.name)
        fetcher = Fetcher(host, isAlone=bool(task.run_once) or host != self._host.name)
        if url := downloads.file_fetched(self.action, task.args):
            found.fetched_files.append((url, str(task.args.get("checksum") or ""), fetcher))
        found.pulled_images.extend((name, fetcher) for name in downloads.images_pulled(self.action, task.args))

    def compute(self, templar: Any, variables: dict[str, Any]) -> Result:
        task = self._task
        written: list[tuple[str, str]] = []

        def copy_action(_: str, task: Any, **__: object) -> SimpleNamespace:
            """The template action hands its result to `copy`."""
            written.append((task.args["dest"], Path(task.args["src"]).read_text(encoding="utf-8")))
            return SimpleNamespace(run=lambda task_vars: {})

        connection = SimpleNamespace(_shell=SimpleNamespace(tmpdir="/nowhere"))
        loaders = SimpleNamespace(action_loader=SimpleNamespace(get=copy_action))
        action = plugins.action_loader.get(
            f"ansible.builtin.{self.action}", task=task, connection=connection, play_context=self._play_context,
            loader=self._loader, templar=templar, shared_loader_obj=None,
        )  # fmt: skip
        action._shared_loader_obj = loaders
        task.async_val = 0
        action._remove_tmp_path = lambda *_, **__: None
        refusals = len(guards.refused)
        result = action.run(task_vars=variables)
        if len(guards.refused) > refusals:
            return self.give_up()
        if result.get("failed"):
            assertion = f" ({result['assertion']})" if "assertion" in result else ""
            return self.fail(
                "assert" if self.action in ("assert", "fail") else "error",
                f"{result.get('msg') or result.get('message')}{assertion}",
            )
        for path, text in written:
            self.keep(path, text)
        is_unknown = bool(knowledge.unknown_reads) or self.gate.is_unknown
        if self.action == "template":
            # Whether the file changed is unknown. The items of a loop are not, and later tasks apply them.
            self.mark(self.results_of_task(), not task.loop)
        else:
            self.mark([*self.results_of_task(), *result.get("ansible_facts", {})], is_unknown)
            knowledge.sources.update(dict.fromkeys(self.results_of_task(), list(knowledge.reads)))
        return {"checksum": "0", **result, "changed": False, "failed": False}

    def keep(self, path: str, text: str, documents: list[Any] | None = None) -> None:
        path = str(path) if documents else re.sub("/+", "/", str(path))
        content = rendered.normal_form(text, documents or rendered.parse(path, text))
        restarts = services_restarted(self._task)
        reads = [*knowledge.reads, *self.loop_reads]
        is_certain = not (knowledge.unknown_reads or self.gate.is_unknown or SKETCHES.intersection(reads))
        file = File(
            self._host.name, path, self.place, content, reads, restarts, is_certain, None if documents else text
        )
        self.found.files.append(file)
