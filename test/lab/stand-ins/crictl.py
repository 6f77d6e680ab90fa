#!/usr/bin/python3
"""Stands in for crictl's pods, stopp and rmp. The calls are real CRI calls, sent with curl."""

import re
import subprocess
import sys
from collections.abc import Iterator

CURL = "curl -sSi --http2-prior-knowledge --unix-socket /run/containerd/containerd.sock --data-binary @-".split()
HEADERS = ["-H", "content-type: application/grpc", "-H", "te: trailers"]
METHODS = {"stopp": "StopPodSandbox", "rmp": "RemovePodSandbox"}


def call(method: str, message: bytes = b"") -> bytes:
    request = b"\0" + len(message).to_bytes(4, "big") + message
    address = f"http://localhost/runtime.v1.RuntimeService/{method}"
    head, _, body = subprocess.check_output([*CURL, *HEADERS, address], input=request).partition(b"\r\n\r\n")
    if re.search(rb"grpc-status: [1-9]", head):
        sys.exit(head.decode())
    return body[5 : 5 + int.from_bytes(body[1:5], "big")]


def read_varint(data: bytes) -> tuple[int, bytes]:
    last = next(at for at, byte in enumerate(data) if byte < 128)
    return sum((byte & 127) << 7 * at for at, byte in enumerate(data[: last + 1])), data[last + 1 :]


def strings_of(message: bytes) -> Iterator[tuple[int, bytes]]:
    """The byte strings, by field number, of a protobuf message that holds only those and varints."""
    while message:
        tag, message = read_varint(message)
        length, message = read_varint(message)
        if tag & 7 == 2:
            yield tag >> 3, message[:length]
            message = message[length:]


def list_pods(pattern: str) -> None:
    for _, item in strings_of(call("ListPodSandbox")):
        pod = dict(strings_of(item))
        if re.search(pattern, dict(strings_of(pod[2]))[1].decode()):
            print(pod[1].decode())


def main(command: str, *args: str) -> None:
    if command == "completion":
        print("# none")
    elif command == "pods":
        list_pods(args[args.index("--name") + 1] if "--name" in args else "")
    elif command in METHODS:
        for pod in (arg for arg in args if not arg.startswith("-")):
            call(METHODS[command], bytes([10, len(pod)]) + pod.encode())
            print(pod)
    else:
        sys.exit(f"crictl stand-in: {command} is not supported")


if __name__ == "__main__":
    main(*sys.argv[1:])
