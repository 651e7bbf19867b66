"""The public `NameMatcher`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, overload

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.confusions import ErrorModel, error_model
from glyph_hf.io.in_memory import each_text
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
        entries: Strings, or a file that holds a list or a table of them. Blanks and nulls are
            left out.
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
        checked_string(encoding, "encoding")
        self._table: EntryTable | None = None
        if isinstance(entries, str | os.PathLike):
            self._table = read_entry_table(Path(entries).expanduser(), encoding, column)
            listed = self._table.entries
        elif column is not None:
            raise GlyphError("`column` goes with a file of `entries`")
        else:
            listed = _strings(entries, "entries")

        distinct = [entry for entry in dict.fromkeys(listed) if entry.strip()]
        if not distinct:
            raise GlyphError("the list of `entries` or `words` is empty")
        self._table_rows = _positions_by_entry(listed) if self.columns else {}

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
            a list of those, in which a null counts as blank.

        Raises:
            GlyphError: A name is too long, or an argument is not usable.
        """
        least_score = checked_number(threshold, "threshold")
        error_costs = error_model(errors)

        def best_match(name: str) -> Match | None:
            matches = self._matches(name, error_costs, count=1, argument="names")
            if matches and matches[0].score >= least_score:
                return matches[0]
            return None

        if isinstance(names, str):
            return best_match(names)
        return [best_match(name) for name in _strings(names, "names")]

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
        return self._matches(
            checked_string(name, "name"),
            error_model(errors),
            count=checked_count(topn, "topn"),
            context="" if context is None else checked_string(context, "context"),
            argument="name",
        )

    def _matches(
        self, name: str, errors: ErrorModel, *, count: int, context: str = "", argument: str
    ) -> list[Match]:
        """`argument` is what an error should call the name."""
        if not default_segmenter().normalize(name).strip():
            return []
        written = self._suggester.normalized(name, argument)
        topic = self._suggester.topic(context, name) if context else None
        matches = [
            Match(entry, score, metadata)
            for entry, score in self._ranker.matches(written, errors, count, topic)
            for metadata in self._metadata(entry)
        ]
        return matches[:count]

    def _metadata(self, entry: str) -> list[dict[str, Any]]:
        """The other cells of each row that has the entry. Rows that are alike count once."""
        if self._table is None or not self.columns:
            return [{}]
        rows = map(self._table.other_cells, self._table_rows[entry])
        distinct = {repr(cells): cells for cells in rows}  # a JSON cell may not be hashable
        return list(distinct.values())


def _strings(values: Any, argument: str) -> list[str]:
    """A null becomes an empty string."""
    return [checked_string(value, argument) for value in each_text(values, argument)]


def _positions_by_entry(listed: list[str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, entry in enumerate(listed):
        positions.setdefault(entry, []).append(position)
    return positions
