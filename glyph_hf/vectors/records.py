"""A model's `training.json`: how it was made and how it scored."""

from pathlib import Path
from typing import Any

from glyph_hf.models.storage import read_json, write_json

RECORD_FILE = "training.json"
Record = dict[str, Any]
# The options that name a user's data, and what stands for that. A file's name can be a secret.
_PLACEHOLDERS = {
    "corpus": "TEXTS",
    "data_dir": "DATA_DIR",
    "dataset": "DATASET",
    "definitions": "DEFINITIONS",
    "exclude": "CHARACTERS",
    "non_compositional": "NON_COMPOSITIONAL",
    "pairs": "PAIRS",
    "train": "GOLD",
    "user_dict": "USER_DICT",
    "words": "WORDS",
}
_KNOWN_DATASETS = ("wikipedia", "gigaword")


def _public_value(option: str, value: Any) -> Any:
    if option == "dataset" and (value in _KNOWN_DATASETS or "/" in value):
        return value  # the name of one of ours or of one on the Hub, and not of a file
    return _PLACEHOLDERS.get(option, value)


def without_file_names(record: Record) -> Record:
    public = dict(record)
    for part in {"inputs", "settings"} & record.keys():
        options = record[part].items()
        public[part] = {option: _public_value(option, value) for option, value in options}
    if "corpus" in record:
        public["corpus"] = {key: value for key, value in record["corpus"].items() if key != "name"}
    return public


def read_record(folder: Path) -> Record:
    return read_json(folder / RECORD_FILE) if (folder / RECORD_FILE).exists() else {}


def write_record(folder: Path, record: Record) -> None:
    write_json(folder / RECORD_FILE, without_file_names(record))
