"""Where a model came from, and on what terms. It is kept in the model's `config.json`."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.errors import first_line
from glyph_hf.models.storage import CONFIG_FILE, damaged, read_json, write_json

_HUB_ID = re.compile(r"\w([\w.-]*\w)?/\w([\w.-]*\w)?", re.ASCII)
CARD_KEY = "glyph_hf_provenance"  # an export has no config, so its card's front matter holds it


class Credit(NamedTuple):
    source: str
    use: str
    terms: str = ""  # empty where they are not known here


@dataclass(frozen=True)
class Provenance:
    name: str | None = None  # what others should credit the model as, if not by its repository
    repository: str | None = None  # its own Hub id
    license: str | None = None
    base_model: str | None = None  # the Hub id of the model that it was made from
    credits: tuple[Credit, ...] = ()

    def __post_init__(self) -> None:
        # The Hub rejects a card whose `base_model` is anything else, such as a folder's name.
        if not _HUB_ID.fullmatch(self.base_model or ""):
            object.__setattr__(self, "base_model", None)

    def derived(self, known_as: str, use: str = "The starting point") -> "Provenance":
        """That of a model made from this one, which keeps its licence and all its credits."""
        source = self.name or self.repository or known_as
        inherited = [credit for credit in self.credits if credit.source != source]
        credits = (Credit(source, use, terms=self.license or ""), *inherited)
        return Provenance(license=self.license, base_model=self.repository, credits=credits)

    def crediting(self, *credits: Credit) -> "Provenance":
        """A copy with these credits too, each once."""
        return replace(self, credits=tuple(dict.fromkeys([*self.credits, *credits])))

    def as_json(self) -> dict[str, Any]:
        stated = asdict(self) | {"credits": list(map(list, self.credits))}
        return {name: value for name, value in stated.items() if value}

    @classmethod
    def from_json(cls, stated: Mapping[str, Any], path: Path) -> "Provenance":
        try:
            credits = tuple(Credit(*credit) for credit in stated.get("credits", ()))
            return cls(**{**stated, "credits": credits})
        except (TypeError, AttributeError) as error:
            raise damaged(path, error) from None

    def write(self, folder: Path) -> None:
        """Add it to a config that transformers wrote."""
        config = read_json(folder / CONFIG_FILE) | {"provenance": self.as_json()}
        write_json(folder / CONFIG_FILE, config, indent=2)


def card_of_export(path: Path) -> Path:
    """The card is inside an export that is a folder, and beside one that is a file."""
    return path / "README.md" if path.is_dir() else path.with_name(f"{path.name}.README.md")


def provenance_of_export(path: Path) -> Provenance:
    card = card_of_export(path)
    if not card.is_file() or CARD_KEY.encode() not in card.read_bytes():
        return Provenance()
    from huggingface_hub import metadata_load

    try:
        front_matter = metadata_load(card) or {}
        return Provenance.from_json(front_matter.get(CARD_KEY, {}), card)
    except Exception as error:  # those of the YAML parser too
        raise damaged(card, first_line(error)) from None
