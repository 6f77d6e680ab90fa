"""Runs in a pod's network namespace: `serve OWN_ADDRESS`, or `ask OWN_ADDRESS RESOLV_CONF PEER_ADDRESS...`."""

import socket
import sys
import threading
import uuid
from contextlib import suppress
from pathlib import Path

PORT = 18080
# More than fits one packet, so that a wrong MTU shows too.
PAYLOAD = b"k" * 4000


def open_socket(own: str, kind: int, port: int = 0) -> socket.socket:
    """Binding to the pod's address fails in any other namespace."""
    opened = socket.socket(socket.AF_INET6 if ":" in own else socket.AF_INET, kind)
    opened.bind((own, port))
    return opened


def serve(own: str) -> None:
    datagrams, streams = (open_socket(own, kind, PORT) for kind in (socket.SOCK_DGRAM, socket.SOCK_STREAM))

    def echo_datagrams() -> None:
        while True:
            datagrams.sendto(*datagrams.recvfrom(512))

    threading.Thread(target=echo_datagrams, daemon=True).start()
    streams.listen(16)
    streams.settimeout(120)
    with suppress(socket.timeout):
        while True:
            with streams.accept()[0] as connection:
                connection.sendall(PAYLOAD)


def exchange(own: str, kind: int, address: tuple, question: bytes) -> bytes:  # type: ignore[type-arg]
    with open_socket(own, kind) as opened:
        opened.settimeout(5)
        try:
            opened.connect(address)
            if not question:
                return opened.makefile("rb").read()
            opened.send(question)
            return opened.recv(512)
        except OSError:
            return b""


def dns_code(own: str, server: str, name: str) -> int:
    labels = b"".join(bytes([len(label)]) + label.encode() for label in name.split("."))
    answer = exchange(own, socket.SOCK_DGRAM, (server, 53), b"kp\1\0\0\1" + bytes(6) + labels + b"\0\0\1\0\1")
    return answer[3] & 15 if answer else -1


def ask(own: str, resolv_conf: str, *peers: str) -> None:
    faults = []
    for peer in peers:
        if exchange(own, socket.SOCK_STREAM, (peer, PORT), b"") != PAYLOAD:
            faults.append(f"TCP to the pod at {peer} fails.")
        if exchange(own, socket.SOCK_DGRAM, (peer, PORT), b"kplan") != b"kplan":
            faults.append(f"UDP to the pod at {peer} fails.")
    settings = [line.split() for line in Path(resolv_conf).read_text(encoding="utf-8").splitlines()]
    first = {words[0]: words[1] for words in reversed(settings) if len(words) > 1}
    # Without the cluster's DNS, a pod has no search domain of its namespace.
    if first.get("search", "").startswith("kube-system.svc."):
        server, domain = first["nameserver"], first["search"][len("kube-system.") :]
        # No cache on the node can answer for a name that nobody has asked for.
        codes = [dns_code(own, server, f"{name}.default.{domain}") for name in ("kubernetes", uuid.uuid4().hex)]
        if codes != [0, 3]:
            faults.append(f"DNS at {server} does not answer for kubernetes.default.{domain}.")
    sys.exit(" ".join(faults) or None)


if __name__ == "__main__":
    (serve if sys.argv[1] == "serve" else ask)(*sys.argv[2:])
