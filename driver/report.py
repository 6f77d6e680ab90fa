"""What a rehearsal found, as the JSON that src/features/rehearse/driver.ts reads."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

Level = Literal["certain", "likely", "unknown", "controller", "window"]


@dataclass
class Failure:
    level: Level
    kind: str
    place: str
    task: str
    message: str
    afterDrain: bool  # noqa: N815
    # What the task read, and what the conditions that lead to it read.
    reads: list[str]
    conditionReads: list[str]  # noqa: N815
    hosts: list[str] = field(default_factory=list)


@dataclass
class File:
    host: str
    path: str
    place: str
    content: str
    reads: list[str]
    restarts: list[str]
    # Nothing unknown went into it, and the task surely runs.
    isCertain: bool  # noqa: N815
    # As it would be written. None for what is piped to kubectl.
    text: str | None


@dataclass(frozen=True)
class Fetcher:
    host: str
    # The hosts that it stands for do not fetch: the task is delegated, or runs once.
    isAlone: bool  # noqa: N815


@dataclass
class Found:
    """What one task came to on one host."""

    failures: list[Failure] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    fetched_files: list[tuple[str, str, Fetcher]] = field(default_factory=list)
    pulled_images: list[tuple[str, Fetcher]] = field(default_factory=list)


class Report:
    def __init__(self) -> None:
        self.failures: dict[tuple[str, str, str], Failure] = {}
        self.files: dict[tuple[str, str], File] = {}
        # By address and checksum.
        self.fetched_files: set[tuple[str, str, Fetcher]] = set()
        self.pulled_images: set[tuple[str, Fetcher]] = set()
        self.evaluated: set[str] = set()
        # Tasks that only an unknown answer would lead to.
        self.unknown: set[str] = set()
        self.has_drained = False

    def add(self, found: Found, host: str) -> None:
        """`host` need not be the one that the task was evaluated for."""
        for failure in found.failures:
            hosts = self.failures.setdefault((failure.place, failure.kind, failure.level), failure).hosts
            if host not in hosts:
                hosts.append(host)
        for file in found.files:
            earlier = self.files.get((host, file.path))
            restarts = sorted({*file.restarts, *(earlier.restarts if earlier else [])})
            self.files[host, file.path] = replace(file, host=host, restarts=restarts)

        def own(fetcher: Fetcher) -> Fetcher:
            return fetcher if fetcher.isAlone else replace(fetcher, host=host)

        self.fetched_files.update((url, digest, own(by)) for url, digest, by in found.fetched_files)
        self.pulled_images.update((name, own(by)) for name, by in found.pulled_images)

    def as_json(self) -> dict[str, Any]:
        return {
            "evaluated": len(self.evaluated),
            "unknown": len(
                self.unknown
                | {each.place for each in self.failures.values() if each.level in ("unknown", "controller")}
            ),
            "failures": [asdict(each) for each in self.failures.values()],
            "files": [vars(each) for each in self.files.values()],
            "fetchedFiles": [{"url": url, "checksum": digest, **vars(by)} for url, digest, by in self.fetched_files],
            "pulledImages": [{"name": name, **vars(by)} for name, by in self.pulled_images],
        }
