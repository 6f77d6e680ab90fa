"""What keeps a rehearsal from doing anything, whatever the playbook or the inventory says.

The executor runs no module. Each guard here holds by itself, in case something gets past it.
"""

import os
import shutil
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

STARTS_OR_CONNECTS = (
    "subprocess.", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system", "os.kill", "pty.",
    "socket.connect", "socket.bind", "socket.send", "socket.get", "ctypes.", "sqlite3.", "syslog.",
)  # fmt: skip
# Each with the number of its leading arguments that are paths.
CHANGES_FILES = {
    "os.chmod": 1, "os.chown": 1, "os.link": 2, "os.mkdir": 1, "os.remove": 1, "os.removexattr": 1, "os.rename": 2,
    "os.rmdir": 1, "os.setxattr": 1, "os.symlink": 2, "os.truncate": 1, "os.utime": 1,
}  # fmt: skip
WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

refused: list[str] = []


class Refused(PermissionError):
    pass


def refuse(what: str) -> NoReturn:
    refused.append(what)
    raise Refused(f"a rehearsal does not {what}")


def is_within(path: str, folders: Sequence[str]) -> bool:
    return any(f"{path}/".startswith(f"{folder}/") for folder in folders)


def guard_system(private: str, trusted: Sequence[str]) -> None:
    """No process, no connection, no write outside `private`, and no Python file from outside `trusted`."""
    writable = [os.path.realpath(private), os.devnull]
    installed = [os.path.realpath(folder) for folder in trusted]

    def check_write(path: object) -> None:
        # A relative path may be meant from another open folder, which the event does not tell.
        if not isinstance(path, (str, bytes, os.PathLike)):
            return
        if not os.path.isabs(path) or not is_within(os.path.realpath(os.fsdecode(path)), writable):
            refuse("write a file")

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event == "open":
            if args[2] & WRITES:
                check_write(args[0])
        elif event == "exec":
            file = getattr(args[0], "co_filename", "")
            if file.endswith(".py") and os.path.isfile(file) and not is_within(os.path.realpath(file), installed):
                refuse(f"load the plugin {os.path.basename(file)}")
        elif event in CHANGES_FILES:
            for path in args[: CHANGES_FILES[event]]:
                check_write(path)
        elif event.startswith(STARTS_OR_CONNECTS):
            refuse("open a connection" if event.startswith("socket.") else "start a process")

    sys.addaudithook(audit)
    # It removes by relative paths. kplan removes the whole folder afterwards.
    setattr(shutil, "rmtree", lambda *_, **__: None)  # noqa: B010
    # These raise no audit event.
    for module, name in (("_posixsubprocess", "fork_exec"), ("os", "mkfifo"), ("os", "mknod")):
        setattr(__import__(module), name, lambda *_, **__: refuse("start a process"))


def guard_workers() -> None:
    """Every real task needs a worker and a connection."""
    from ansible.executor.process.worker import WorkerProcess
    from ansible.plugins.loader import connection_loader

    WorkerProcess.start = lambda _: refuse("start a worker")
    connection_loader.get_with_context = lambda *_, **__: refuse("open a connection")


def ignore_plugin_folders() -> None:
    """Ansible would import all that lies in these beside a playbook, a role or an inventory."""
    from ansible.plugins import loader

    for kind in ("callback", "filter", "lookup", "strategy", "test", "vars"):
        getattr(loader, f"{kind}_loader").add_directory = lambda folder, **_: refused.append(
            f"load {os.path.basename(folder)}"
        )

    real_get = loader.action_loader.get

    def get_action(name: str, *args: object, **more: object) -> Any:
        """A strategy looks at a task's action plugin, and does without one."""
        try:
            return real_get(name, *args, **more)
        except Refused:
            return None

    loader.action_loader.get = get_action


def guard_templates() -> None:
    """Up to 2.18 Jinja has no sandbox, and a template could reach all of Python through its private attributes."""
    import jinja2

    from versions import JinjaEnvironment

    def guarded(real: Any) -> Any:
        def get(environment: jinja2.Environment, subject: object, name: object) -> object:
            # Kubespray's templates fill maps this way. The method's own attributes are still refused.
            fills_a_map = name == "__setitem__" and isinstance(subject, dict)
            is_private = isinstance(name, str) and name.startswith(("_", "gi_", "cr_")) and hasattr(subject, name)
            if is_private and not fills_a_map:
                refuse("let a template reach into Python")
            return real(environment, subject, name)

        return get

    JinjaEnvironment.getattr = guarded(JinjaEnvironment.getattr)
    JinjaEnvironment.getitem = guarded(JinjaEnvironment.getitem)
    jinja2.filters.FILTERS["attr"] = jinja2.pass_environment(guarded(jinja2.filters.do_attr))
