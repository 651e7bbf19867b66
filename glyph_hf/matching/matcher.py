"""The public `NameMatcher`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, overload

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.confusions import error_model
from glyph_hf.io.in_memory import each_text, is_null
from glyph_hf.io.word_lists import EntryTable, read_entry_table
from glyph_hf.models.errors import GlyphError
from glyph_hf.spelling.suggestions import Suggester
from glyph_hf.support.checks import checked_count, checked_number, checked_string
from glyph_hf.vectors.loading import ModelName, open_model

from .ranking import EntryRanker

THRESHOLD = 0.5  # a score is a chance, so below this the entry is more likely wrong than right


class Match(NamedTuple):
    """An entry that a name may stand for.

    Attributes:
        entry: As it is written in the list.
        score: The chance that it is the one meant. Only the name as it was typed gets 1.
        metadata: The other columns of its row, if the list is a table.
    """

    entry: str
    score: float
    metadata: dict[str, Any]


class NameMatcher:
    """Finds the entry of a list that a name stands for, however it was typed or shortened.

    Args:
        entries: Strings, or a file that holds a list or a table of them.
        column: Which column of a table to read: its name, or its number from 1.
        encoding: That of the file.
        model: The word model that knows what short names mean; by default the bundled one.

    Raises:
        GlyphError: There are no entries, or the file or the model cannot be read.
    """

    def __init__(
        self,
        entries: Iterable[str] | str | Path,
        *,
        column: str | int | None = None,
        encoding: str = "utf-8",
        model: ModelName | None = None,
    ) -> None:
        self._table: EntryTable | None = None
        if isinstance(entries, str | os.PathLike):
            self._table = read_entry_table(Path(entries).expanduser(), encoding, column)
        elif column is not None:
            raise GlyphError("`column` goes with a file of `entries`")
        listed = self._table.entries if self._table else _strings(entries)
        distinct = [entry for entry in dict.fromkeys(listed) if entry.strip()]
        if not distinct:
            raise GlyphError("the list of `entries` or `words` is empty")
        self._row_numbers: dict[str, list[int]] = {}
        for number, entry in enumerate(listed if self.columns else ()):
            self._row_numbers.setdefault(entry, []).append(number)
        stored = open_model(model)
        self._ranker = EntryRanker(distinct, stored)
        self._suggester = Suggester(stored)

    @property
    def columns(self) -> list[str]:
        """The names of the table's other columns, which are the keys of a match's `metadata`."""
        return list(self._table.other_names) if self._table else []

    @overload
    def match(  # type: ignore[overload-overlap]
        self, names: str, threshold: float = ..., *, errors: str = ...
    ) -> Match | None: ...

    @overload
    def match(
        self, names: Iterable[str], threshold: float = ..., *, errors: str = ...
    ) -> list[Match | None]: ...

    def match(
        self, names: str | Iterable[str], threshold: float = THRESHOLD, *, errors: str = "any"
    ) -> Match | list[Match | None] | None:
        """The entry that a name stands for, if the list has it.

        Args:
            names: A name, or several.
            threshold: The least score that counts as a match.
            errors: "ocr" expects look-alike characters, "typing" sound-alikes, and "any" both.

        Returns:
            A `Match`, or None if no entry scores enough or the name is blank. Several names give
            a list of those.

        Raises:
            GlyphError: A name is too long, or an argument is not usable.
        """
        least = checked_number(threshold, "threshold")

        def best(name: str) -> Match | None:
            found = self.candidates(name, 1, errors=errors)
            return found[0] if found and found[0].score >= least else None

        if isinstance(names, str):
            return best(names)
        return [best(checked_string(name, "names")) for name in each_text(names, "names")]

    def candidates(
        self, name: str, topn: int = 5, *, errors: str = "any", context: str | None = None
    ) -> list[Match]:
        """The likeliest entries for a name, whatever their scores.

        Args:
            name: Of at most 1,000 characters.
            topn: How many to give.
            errors: "ocr" expects look-alike characters, "typing" sound-alikes, and "any" both.
            context: The sentence that the name stands in.

        Returns:
            Matches, best first; none for a blank name. An entry that the table has in two
            different rows gives a match for each.

        Raises:
            GlyphError: The name is too long, or an argument is not usable.
        """
        count = checked_count(topn, "topn")
        costs = error_model(errors)
        if not default_segmenter().normalize(checked_string(name, "name")).strip():
            return []
        written = self._suggester.normalized(name, "name")
        topic = self._suggester.topic(checked_string(context, "context"), name) if context else None
        scored = self._ranker.matches(written, costs, count, topic)
        matches = [Match(entry, score, row) for entry, score in scored for row in self._rows(entry)]
        return matches[:count]

    def _rows(self, entry: str) -> list[dict[str, Any]]:
        """The other cells of each row that has the entry. Rows that are alike count once."""
        if self._table is None or entry not in self._row_numbers:
            return [{}]
        rows = map(self._table.other_cells, self._row_numbers[entry])
        return list({repr(row): row for row in rows}.values())


def _strings(entries: Any) -> list[str]:
    given = [entry for entry in each_text(entries, "entries") if not is_null(entry)]
    return [checked_string(entry, "entries") for entry in given]
