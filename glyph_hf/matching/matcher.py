"""The public `NameMatcher`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, overload

from glyph_hf.hanzi.confusions import error_model
from glyph_hf.io.in_memory import each_text
from glyph_hf.io.word_lists import EntryTable, read_entry_table
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.checks import checked_count, checked_number, checked_string
from glyph_hf.vectors.loading import ModelName, open_model

from .linking import Asked, Found, Linker, Listing, listings_of
from .links import THRESHOLD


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
        sheet: Which sheet of a workbook to read, in the same way.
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
        sheet: str | int | None = None,
        encoding: str = "utf-8",
        model: ModelName | None = None,
    ) -> None:
        checked_string(encoding, "encoding")
        self._table: EntryTable | None = None
        if isinstance(entries, str | os.PathLike):
            sheet_name = None if sheet is None else str(sheet)
            self._table = read_entry_table(Path(entries).expanduser(), encoding, column, sheet_name)
            listings = listings_of(self._table)
        elif column is not None or sheet is not None:
            raise GlyphError("`column` and `sheet` go with a file of `entries`")
        else:
            distinct = dict.fromkeys(_strings(entries, "entries"))
            listings = [Listing(entry, row) for row, entry in enumerate(distinct)]

        self._linker = Linker(listings, open_model(model))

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
            names: A name, or several. Thirty or more show how many such names are on the list, and
                each one's score allows for that.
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
        strings = [names] if isinstance(names, str) else _strings(names, "names")
        column = [Asked(self._linker.checked(name, "names")) for name in strings]
        matches = [
            self._match(found[0]) if found and found[0].score >= least_score else None
            for found in self._linker.best_two(column, error_costs)
        ]
        return matches[0] if isinstance(names, str) else matches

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
        found = self._linker.candidates(
            self._linker.checked(checked_string(name, "name"), "name"),
            error_model(errors),
            count=checked_count(topn, "topn"),
            context="" if context is None else checked_string(context, "context"),
        )
        return list(map(self._match, found))

    def _match(self, found: Found) -> Match:
        metadata = self._table.other_cells(found.row) if self._table else {}
        return Match(found.entry, found.score, metadata)


def _strings(values: Any, argument: str) -> list[str]:
    """A null becomes an empty string."""
    return [checked_string(value, argument) for value in each_text(values, argument)]
