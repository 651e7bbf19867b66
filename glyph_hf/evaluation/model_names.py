"""Names for the models of a table, which tell them apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

Record = Mapping[str, Any]


def _corpus_size(record: Record) -> str | None:
    return "of {size:,} {unit}".format(**record["corpus"]) if "corpus" in record else None


def differences(records: Sequence[Record]) -> list[str]:
    """For each run, its values of the options in which the runs differ, and its corpus too."""
    facts = [record.get("settings", {}) | {"corpus": _corpus_size(record)} for record in records]
    names = dict.fromkeys(name for one in facts for name in one)
    differing = [n for n in names if len({repr(one[n]) for one in facts if n in one}) > 1]
    differing = differing or [n for n in names if not all(n in one for one in facts)]
    return [
        ", ".join(f"{name} {one[name]}" for name in differing if one.get(name) is not None)
        for one in facts
    ]


def labels(names: Sequence[object], records: Sequence[Record]) -> list[str]:
    """The folders' names. Where two are the same, each gets a note to tell them apart: the options
    that differ, or failing that its parent folder, or failing that a number.
    """
    paths = [Path(name).resolve() if isinstance(name, str | Path) else None for name in names]
    plain = [
        path.name if path else "bundled" if name is None else "model"
        for path, name in zip(paths, names, strict=True)
    ]
    found = list(plain)
    for label, times in Counter(plain).items():
        if times > 1:
            group = [number for number, other in enumerate(plain) if other == label]
            choices = (
                differences([records[number] for number in group]),
                [f"in {path.parent.name}" if (path := paths[n]) else "" for n in group],
                [str(number + 1) for number in group],
            )
            notes = next(choice for choice in choices if len(set(choice)) == times)
            for number, note in zip(group, notes, strict=True):
                found[number] += f" ({note})" * bool(note)
    return found
