"""Names against the rows of a list: one name, or a whole column of them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from glyph_hf.hanzi.characters import default_segmenter
from glyph_hf.hanzi.confusions import ErrorModel
from glyph_hf.io.word_lists import EntryTable
from glyph_hf.models.errors import GlyphError
from glyph_hf.spelling.suggestions import Suggester
from glyph_hf.support.machine import usable_cores
from glyph_hf.support.processes import in_processes
from glyph_hf.support.progress import Progress
from glyph_hf.vectors.stored import StoredModel

from .ranking import EntryRanker, ScoredEntry
from .weights import shift_for

Group = tuple[str, ...]  # what a row has in the columns that must agree. Empty for the whole list

_NAMES_AT_ONCE = 200
_NAMES_PER_PROCESS = 2000  # fewer do not repay starting one
_MOST_PROCESSES = 8  # since each holds the list's index
_CACHED_RANKERS = 4


class Listing(NamedTuple):
    """A name that a row of the list goes by. A row's first is its entry, and the rest aliases."""

    name: str
    row: int  # rows that are alike have one number
    group: Group = ()


class Asked(NamedTuple):
    name: str
    group: Group = ()


class Found(NamedTuple):
    entry: str
    score: float
    row: int


def listings_of(table: EntryTable) -> list[Listing]:
    """A row's number is that of the first entry that is like it."""
    firsts: dict[tuple[str, str], int] = {}
    for number, entry in enumerate(table.entries):
        # A JSON cell may not be hashable.
        firsts.setdefault((entry, repr(table.other_cells(number))), number)
    return [Listing(entry, number) for (entry, _), number in firsts.items()]


class Linker:
    def __init__(self, listings: Iterable[Listing], model: StoredModel) -> None:
        self._listings = [listing for listing in dict.fromkeys(listings) if listing.name.strip()]
        if not self._listings:
            raise GlyphError("the list of `entries` or `words` is empty")
        self._model = model
        self._suggester = Suggester(model)
        self._ranker = lru_cache(_CACHED_RANKERS)(self._new_ranker)

        self._rows: dict[Group, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._names: dict[int, list[str]] = defaultdict(list)
        for name, row, group in self._listings:
            self._names[row].append(name)
            for within in {group, ()}:
                self._rows[within][name].append(row)
        self._most_names = max(map(len, self._names.values()))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # The index is many times the size of the list.
        return Linker, (self._listings, self._model)

    def has(self, group: Group) -> bool:
        return group in self._rows

    def checked(self, name: str, argument: str) -> str:
        """It is "" if it is blank. `argument` is what an error should call it."""
        if not default_segmenter().normalize(name).strip():
            return ""
        return self._suggester.normalized(name, argument)

    def candidates(self, name: str, errors: ErrorModel, count: int, context: str) -> list[Found]:
        """For a name that was `checked`."""
        return self._found(self._scored(Asked(name), errors, count, context), (), shift=0)[:count]

    def best_two(
        self,
        column: Sequence[Asked],
        errors: ErrorModel,
        context: str = "",
        shows_progress: bool = False,
    ) -> list[list[Found]]:
        """For names that were `checked`. The scores allow for how many of them the list has."""
        distinct = sorted(set(column), key=lambda asked: (asked.group, asked.name))
        starts = range(0, len(distinct), _NAMES_AT_ONCE)
        batches = [distinct[start : start + _NAMES_AT_ONCE] for start in starts]
        work = partial(self._best_of_each, errors=errors, context=context)
        workers = min(usable_cores(), len(distinct) // _NAMES_PER_PROCESS, _MOST_PROCESSES)

        scored: list[list[ScoredEntry]] = []
        results = in_processes(work, batches, workers) if workers > 1 else map(work, batches)
        shown = partial(Progress, "matching", len(distinct), "names", only_if_long=True)
        with shown() if shows_progress else nullcontext() as progress:
            for of_batch in results:
                scored += of_batch
                if progress:
                    progress.advance(len(of_batch))

        shift = shift_for([entries[0].score for entries in scored if entries])
        found = {
            asked: self._found(entries, asked.group, shift)[:2]
            for asked, entries in zip(distinct, scored, strict=True)
        }
        return [found[asked] for asked in column]

    def _best_of_each(
        self, batch: list[Asked], errors: ErrorModel, context: str
    ) -> list[list[ScoredEntry]]:
        return [self._scored(asked, errors, 2, context) for asked in batch]

    def _scored(
        self, asked: Asked, errors: ErrorModel, count: int, context: str
    ) -> list[ScoredEntry]:
        """Enough entries for `count` rows."""
        if not asked.name or not self.has(asked.group):
            return []
        topic = self._suggester.topic(context, asked.name)
        wanted = max(count - 1, 0) * self._most_names + 1
        return self._ranker(asked.group).matches(asked.name, errors, wanted, topic)

    def _found(self, scored: list[ScoredEntry], group: Group, shift: float) -> list[Found]:
        """Each row once, with scores that do not rise."""
        scores = accumulate((each.score.chance(shift) for each in scored), min)
        by_row: dict[int, Found] = {}
        for each, score in zip(scored, scores, strict=True):
            for row in self._rows[group][each.entry]:
                by_row.setdefault(row, Found(self._names[row][0], score, row))
        return list(by_row.values())

    def _new_ranker(self, group: Group) -> EntryRanker:
        rows_by_name = self._rows[group]
        main_names = {
            name: self._names[rows[0]][0]
            for name, rows in rows_by_name.items()
            if len(rows) == 1 and len(self._names[rows[0]]) > 1
        }
        return EntryRanker(list(rows_by_name), self._model, main_names)
