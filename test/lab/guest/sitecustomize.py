"""Caches what zipimport compiles. Ansible sends its modules as zipped source, which is slow to compile under emulation."""

import marshal
import os
import zipimport
import zlib

compile_source = zipimport._compile_source  # type: ignore[attr-defined]


def compile_once(pathname: str, source: bytes) -> object:
    path = f"/var/cache/zipimport/{zlib.crc32(source):08x}-{len(source)}"
    if os.path.exists(path):
        with open(path, "rb") as cached:
            return marshal.loads(cached.read())
    code = compile_source(pathname, source)
    with open(f"{path}.{os.getpid()}", "wb") as fresh:
        marshal.dump(code, fresh)
    os.replace(fresh.name, path)
    return code


# Only root can write the cache.
if os.geteuid() == 0:
    zipimport._compile_source = compile_once  # type: ignore[attr-defined]
