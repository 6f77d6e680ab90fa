"""read_files.py ARCHIVE: prints the text files of a node as JSON, by path, spelt as a rehearsal's diffs spell them."""

import json
import re
import sys
import tarfile

import tomllib
import yaml


class Dumper(yaml.SafeDumper):  # type: ignore[misc]
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style="|" if "\n" in text else None)


Dumper.add_representer(str, Dumper.represent_text)


def documents_of(path: str, text: str) -> list[object] | None:
    if path.endswith((".yml", ".yaml")):
        return [document for document in yaml.safe_load_all(text) if document is not None]
    if path.endswith(".toml"):
        return [tomllib.loads(text)]
    if path.endswith((".json", ".conflist")):
        return [json.loads(text)]
    return None


def lines_of(path: str, text: str) -> list[str]:
    documents = documents_of(path, text)
    if documents is None:
        return [line.rstrip() for line in text.splitlines() if not re.match(r"\s*(#|$)", line)]
    return str(yaml.dump_all(documents, Dumper=Dumper, width=10_000, allow_unicode=True)).splitlines()


def main(path: str) -> None:
    files = {}
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and (file := archive.extractfile(member)) and b"\0" not in (data := file.read()):
                files[f"/{member.name}"] = lines_of(member.name, data.decode(errors="replace"))
    json.dump(files, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1])
