"""serve_mirror.py FOLDER ADDRESS PORT: serves files, apt packages and a read-only registry, and prints each request."""

import hashlib
import json
import os
import re
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit


class Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path: str) -> str:
        path = urlsplit(path).path
        path = re.sub(r"^/v2/(.+)/manifests/([^/]+)$", r"/manifests/\1/\2", path)
        path = re.sub(r"^/v2/.+/blobs/", "/blobs/", path)
        return super().translate_path("/" if path == "/v2/" else path)

    def guess_type(self, path: str | os.PathLike[str]) -> str:
        is_manifest = "/manifests/" in os.fspath(path)
        return "application/vnd.oci.image.manifest.v1+json" if is_manifest else "application/octet-stream"

    def is_http(self) -> bool:
        """containerd tries TLS first."""
        return self.command in ("GET", "HEAD")

    def end_headers(self) -> None:
        if self.is_http() and "/manifests/" in self.path and (file := Path(self.translate_path(self.path))).is_file():
            self.send_header("Docker-Content-Digest", f"sha256:{hashlib.sha256(file.read_bytes()).hexdigest()}")
        super().end_headers()

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        if self.is_http():
            request = {"client": self.client_address[0], "path": urlsplit(self.path).path, "status": int(code)}
            os.write(1, f"{json.dumps(request)}\n".encode())


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    ThreadingHTTPServer((sys.argv[2], int(sys.argv[3])), Handler).serve_forever()
