"""Evaluates a playbook in real Ansible with nothing run. The request comes on standard input as JSON.

Each line of standard output is JSON: `{"play", "step"}` as it goes, then `{"report": ...}` or `{"error": ...}`.
"""

import gc
import json
import os
import sys
from typing import Any

import guards

# It replaces private parts of Ansible, which any minor release may change.
SUPPORTED = ((2, 15), (2, 20))

plays: list[Any] = []


def step_of(play: Any) -> dict[str, int]:
    """Its place in the playbook. A play that is run is a copy, which keeps the id."""
    ids = [each._uuid for each in plays]
    return {"done": ids.index(play._uuid) if play._uuid in ids else 0, "of": len(ids)}


def rehearse(request: dict[str, Any], say: Any) -> dict[str, Any]:
    from ansible.release import __version__

    if not SUPPORTED[0] <= tuple(int(part) for part in __version__.split(".")[:2]) < SUPPORTED[1]:
        raise RuntimeError(f"it needs ansible-core 2.15 to 2.19, and this is {__version__}")

    from ansible.cli import CLI
    from ansible.cli.playbook import PlaybookCLI
    from ansible.executor.playbook_executor import PlaybookExecutor
    from ansible.parsing.vault import VaultSecret
    from ansible.playbook import Playbook

    import knowledge
    import shortcuts
    import strategy
    import versions
    from executor import Rehearsal
    from followers import AllStrayed, Followers

    rehearsal = Rehearsal(request["kubespray"], request["facts"])
    followers = Followers(request["leaders"], request["ownToAHost"])
    knowledge.passive_hosts.update(request["passiveHosts"])
    knowledge.guard_lookups()
    knowledge.watch_reads()
    shortcuts.take_all()
    strategy.replace_workers(rehearsal, followers)
    strategy.skip_passive_hosts(rehearsal, followers, lambda play: say(play=play.get_name(), step=step_of(play)))

    def open_vault(loader: Any, **_: object) -> Any:
        secrets = [("default", VaultSecret(password.encode())) for password in request["vaultPasswords"]]
        versions.use_vault_secrets(loader, secrets)
        return secrets

    real_run, real_plays = PlaybookExecutor.run, Playbook.get_plays

    def get_plays(self: Any) -> Any:
        plays[:] = real_plays(self)
        return plays[:]

    def run(self: Any) -> Any:
        for name in request["droppedHosts"]:
            self._inventory._inventory.remove_host(self._inventory.get_host(name))
        self._inventory.reconcile_inventory()
        self._inventory._inventory._groups_dict_cache = {}
        followers.meet(self._inventory, self._variable_manager)
        try:
            return real_run(self)
        except AllStrayed:
            return 0

    CLI.setup_vault_secrets, PlaybookExecutor.run, Playbook.get_plays = staticmethod(open_vault), run, get_plays
    guards.guard_workers()
    guards.ignore_plugin_folders()
    guards.guard_templates()
    trusted = [*filter(None, sys.path), *request["collections"]]
    guards.guard_system(request["private"], trusted)
    gc.set_threshold(100_000, 50, 100)
    os.chdir(request["kubespray"])
    status = PlaybookCLI(["ansible-playbook", *request["arguments"]]).run()
    if status != 0:
        raise RuntimeError(f"Ansible could not load a part of the playbook (status {status})")
    return {
        "ansible": __version__,
        "readsToml": sys.version_info >= (3, 11),
        "strays": followers.strays,
        "refused": sorted(set(guards.refused)),
        "stoodIn": sorted(knowledge.stood_in),
        "lookedUp": sorted(knowledge.looked_up),
        **rehearsal.report.as_json(),
    }


def main() -> None:
    request = json.load(sys.stdin)
    # What Ansible prints must not mix with the answer.
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)

    def say(**message: object) -> None:
        print(json.dumps(message), file=answer, flush=True)

    try:
        say(report=rehearse(request, say))
    except (Exception, SystemExit) as error:  # noqa: BLE001 - kplan reports it, and the verdict is incomplete.
        if os.environ.get("KPLAN_DEBUG"):
            sys.excepthook(*sys.exc_info())  # type: ignore[arg-type]
        say(error=str(error).split("\n")[0] or type(error).__name__)
    # kplan removes the folder, and Ansible's own clean-up would only meet the guards.
    os._exit(0)


main()
