"""Books with real typos: archives of Markdown files, each with a list of what was later fixed."""

import json
import tarfile
from pathlib import Path
from typing import NamedTuple


class KnownTypo(NamedTuple):
    path: str
    start: int
    written: str
    meant: str


class Book(NamedTuple):
    name: str
    texts: dict[str, str]  # by path
    typos: list[KnownTypo]

    def mended(self, path: str) -> str:
        text = self.texts[path]
        for typo in sorted((typo for typo in self.typos if typo.path == path), reverse=True):
            text = text[: typo.start] + typo.meant + text[typo.start + len(typo.written) :]
        return text


def read_books(folder: Path) -> list[Book]:
    return list(map(_read_book, sorted(folder.glob("*.tar.xz"))))


def _read_book(archive: Path) -> Book:
    name = archive.name.removesuffix(".tar.xz")
    contents = {}
    with tarfile.open(archive) as files:
        for member in files:
            if file := files.extractfile(member):
                contents[member.name.removeprefix(f"{name}/")] = file.read().decode()
    rows = map(json.loads, contents.pop("typos.jsonl").splitlines())
    typos = [KnownTypo(*(row[field] for field in KnownTypo._fields)) for row in rows]
    texts = {path.removeprefix("book/"): text for path, text in sorted(contents.items())}
    return Book(name, texts, typos)
