"""Runs Ansible's modules in forks of a Python that has already imported them.

That saves most of a task's time under emulation. /opt/ansible holds the controller's own modules and module_utils,
unchanged. Modules of collections still come from the payload.
"""

import atexit
import gc
import importlib.machinery
import os
import signal
import socket
import sys
from collections.abc import Sequence
from types import ModuleType

ADDRESS = "/run/warm-python"
PRELOADED = """
    base64 runpy zipfile pkgutil encodings.cp437 encodings.idna tarfile filecmp ansible.modules
    ansible.module_utils.basic ansible.module_utils.urls ansible.module_utils.service
    ansible.module_utils.facts.default_collectors
"""


class FromPayload:
    """Finds what only the payload has under `ansible`, such as Kubespray's own `kube` module."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if not name.startswith("ansible."):
            return None
        return importlib.machinery.PathFinder.find_spec(name, [os.path.join(sys.path[0], *name.split(".")[:-1])])


def fork_for_each_client() -> socket.socket:
    """Returns only in a child."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        server.bind(ADDRESS)
        os.chmod(ADDRESS, 0o600)
        server.listen()
        while True:
            client, _ = server.accept()
            if os.fork() == 0:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                return client
            client.close()


def take_the_place_of(client: socket.socket) -> None:
    """Takes over the streams, the folder and the environment that warm-python.c sends."""
    environment, files, _, _ = socket.recv_fds(client, 65536, 4)
    for number in range(3):
        os.dup2(files[number], number)
    os.fchdir(files[3])
    for file in files:
        os.close(file)
    os.environb.clear()
    for entry in filter(None, environment.split(b"\0")):
        name, value = entry.split(b"=", 1)
        os.environb[name] = value
    sys.stdin = open(0, closefd=False)
    sys.stdout = open(1, "w", closefd=False)
    sys.stderr = open(2, "w", closefd=False)
    sys.argv = [""]


def status_of(stop: SystemExit) -> int:
    if stop.code is None or isinstance(stop.code, int):
        return stop.code or 0
    print(stop.code, file=sys.stderr)
    return 1


def run_script() -> int:
    """Runs standard input, and gives the status with which Python would end."""
    try:
        exec(compile(sys.stdin.buffer.read(), "<stdin>", "exec"), {"__name__": "__main__"})
    except SystemExit as stop:
        return status_of(stop)
    except BaseException:  # noqa: BLE001
        # The file module reports its errors through a hook of its own, which ends with an exit.
        try:
            sys.excepthook(*sys.exc_info())
        except SystemExit as stop:
            return status_of(stop)
        return 1
    return 0


def main() -> None:
    sys.path.insert(0, "/opt/ansible")
    for name in PRELOADED.split():
        importlib.import_module(name)
    sys.meta_path.append(FromPayload())
    gc.disable()
    client = fork_for_each_client()
    take_the_place_of(client)
    status = run_script()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    client.send(bytes([status & 255]))
    os._exit(0)


if __name__ == "__main__":
    main()
