"""Names for the models of a table, which tell them apart."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

Record = Mapping[str, Any]


def differences(records: Sequence[Record]) -> list[str]:
    """For each run, its values of the options in which the runs differ, and its corpus too."""
    runs = [_facts(record) for record in records]
    names = dict.fromkeys(name for facts in runs for name in facts)
    differing = [name for name in names if _has_several_values(name, runs)]
    if not differing:  # then what only some of the runs have
        differing = [name for name in names if not all(name in facts for facts in runs)]
    return [_described(facts, differing) for facts in runs]


def _facts(record: Record) -> Record:
    corpus = "of {size:,} {unit}".format(**record["corpus"]) if "corpus" in record else None
    return record.get("settings", {}) | {"corpus": corpus}


def _has_several_values(name: str, runs: Sequence[Record]) -> bool:
    return len({repr(facts[name]) for facts in runs if name in facts}) > 1


def _described(facts: Record, names: Sequence[str]) -> str:
    return ", ".join(f"{name} {facts[name]}" for name in names if facts.get(name) is not None)


def labels(models: Sequence[object], records: Sequence[Record]) -> list[str]:
    """The folders' names, with a note after those that are the same.

    The note is the options that differ, or failing that the parent folder, or else a number.
    """
    names = [_name(model) for model in models]
    labelled = list(names)
    for name in set(names):
        namesakes = [position for position, other in enumerate(names) if other == name]
        if len(namesakes) == 1:
            continue
        kinds_of_note = (
            differences([records[position] for position in namesakes]),
            [_parent_note(models[position]) for position in namesakes],
            [str(position + 1) for position in namesakes],
        )
        distinct_notes = next(notes for notes in kinds_of_note if len(set(notes)) == len(notes))
        for position, note in zip(namesakes, distinct_notes, strict=True):
            if note:
                labelled[position] = f"{name} ({note})"
    return labelled


def _name(model: object) -> str:
    if isinstance(model, str | Path):
        return Path(model).resolve().name
    return "bundled" if model is None else "model"


def _parent_note(model: object) -> str:
    return f"in {Path(model).resolve().parent.name}" if isinstance(model, str | Path) else ""
