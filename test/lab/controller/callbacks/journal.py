"""An Ansible callback that writes each task's result to $LAB_JOURNAL, as a line of JSON. See rig/journal.ts."""

import json
import os
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "journal"

    def write(self, status: str, result: Any) -> None:
        task, answer = result._task, result._result
        items = answer.get("results") if task.loop or task.loop_with else None
        entry = {
            "host": result._host.get_name(),
            "task": task.name,
            "module": task.action.split(".")[-1],
            "status": status,
            "changedFiles": [
                each["dest"] for each in items or [answer] if each.get("changed") and isinstance(each.get("dest"), str)
            ],
            "register": task.register,
            "answer": answer if task.register or status == "failed" else None,
        }
        with open(os.environ["LAB_JOURNAL"], "a") as journal:
            journal.write(f"{json.dumps(entry, default=str)}\n")

    def v2_runner_on_ok(self, result: Any) -> None:
        self.write("ok", result)

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self.write("ignored" if ignore_errors else "failed", result)
