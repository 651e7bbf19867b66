"""The files of `models/` that a model's folder needs, to load with `trust_remote_code`.

The wheel's build hook runs this file on its own, so it imports only the standard library.
"""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

_PACKAGE_CODE = Path(__file__).parent.parent / "models"
CODE_FILES = tuple(sorted(path.name for path in _PACKAGE_CODE.glob("[!_]*.py")))
_CONFIGS_THAT_NAME_CODE = ("config.json", "tokenizer_config.json", "preprocessor_config.json")
_SIBLING_IMPORT = re.compile(rb"^from \.(\w+) import", re.MULTILINE)


def code_for(folder: Path) -> list[Path]:
    """The package's files that the folder's configs name, and those that they import."""
    names = _with_imports(_named_files(folder), _PACKAGE_CODE)
    return [_PACKAGE_CODE / name for name in sorted(names)]


def copy_code(folder: Path) -> None:
    """Give a folder the code that its configs name."""
    for source in code_for(folder):
        shutil.copyfile(source, folder / source.name)


def has_its_code(folder: Path) -> bool:
    """Whether the folder's own code is whole, whichever release wrote it."""
    names = _with_imports(_named_files(folder), folder)
    return all((folder / name).is_file() for name in names)


def _named_files(folder: Path) -> set[str]:
    """Those of our files in which an `auto_map` says that a class is found."""
    classes = []
    for name in _CONFIGS_THAT_NAME_CODE:
        if not (folder / name).is_file():
            continue
        auto_map = json.loads((folder / name).read_bytes()).get("auto_map") or {}
        for entry in auto_map.values():
            # A tokenizer's entry is a pair of classes, of which one may be null.
            classes += entry if isinstance(entry, list) else [entry]
    modules = (name.partition(".")[0] for name in classes if name)
    return {f"{module}.py" for module in modules}.intersection(CODE_FILES)


def _with_imports(names: Iterable[str], folder: Path) -> set[str]:
    """These files, and every sibling that their copies in `folder` import at any remove."""
    needed = set(names)
    unread = list(needed)
    while unread:
        path = folder / unread.pop()
        if not path.is_file():
            continue
        imported = {
            f"{module.decode()}.py" for module in _SIBLING_IMPORT.findall(path.read_bytes())
        }
        unread += imported - needed
        needed |= imported
    return needed
