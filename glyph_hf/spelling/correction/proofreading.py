"""Takes texts through the corrector's steps.

1. `prose.py` cuts a text's prose into pieces, and a `Batch` reads some of them as symbols.
2. All the batches are counted in `OwnNgrams`, so that each line is read in the light of the others.
3. `proposing.py` proposes edits, and the judges of `judging.py` weigh them in turn. After each,
   `error_rates.py` says how clean the texts are, and only the edits that still have a chance go on.
4. `terms.py` and `conversion_slips.py` propose edits of their own.
5. `choosing.py` picks the winners and spells them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from glyph_hf.compiled.batches import on_every_core
from glyph_hf.hanzi.confusions import error_model
from glyph_hf.io.word_lists import WordList
from glyph_hf.spelling.language.own_ngrams import OwnNgrams
from glyph_hf.support.checks import checked_number, checked_string
from glyph_hf.support.progress import Progress

from . import judging
from .batch import Batch
from .choosing import chosen, preferring
from .edits import Case, Edit, Proposal
from .error_rates import Contest, Estimator, Tally
from .judging import LEAST_CHANCES, MASKED_LM, SCREENING, Shortlist
from .ocr_digits import digit_edits
from .odds import at_rates, log_odds, weighed
from .proposers import Listed, Proposers
from .prose import Piece, Prose, in_batches
from .reading import Reading
from .terms import with_opinions

MOST_CHARACTERS_TOGETHER = 20_000_000  # after so many, a folder's evidence starts afresh
_LEAST_SCREENED_LOG_ODDS = -7.0  # at the usual rate of errors
_Result = TypeVar("_Result")


@dataclass
class Folder:
    """What some texts that belong together have shown so far."""

    ngrams: OwnNgrams = field(default_factory=OwnNgrams)
    errors: Tally = field(default_factory=Tally)
    conversion_slips: Tally = field(default_factory=Tally)


@dataclass
class Work:
    """One batch on its way through the steps."""

    batch: Batch
    listed: Listed
    shortlist: Shortlist


class Proofreader:
    """A corrector with one job's settings."""

    def __init__(
        self, proposers: Proposers, *, errors: str, words: WordList | None, threshold: float
    ) -> None:
        error_model(checked_string(errors, "errors"))  # refuses an unknown kind
        self.proposers = proposers
        self.errors = errors.lower()
        self.threshold = checked_number(threshold, "threshold")
        self.terms = None if words is None else proposers.terms_of(words)

    def prose(self, is_markdown: bool = False) -> Prose:
        """A reader for one document."""
        return Prose(self.proposers.model.script, self.errors, is_markdown)

    def edits(
        self,
        pieces: Iterable[Piece],
        text_count: int,
        folder: Folder | None = None,
        shows_progress: bool = False,
    ) -> list[list[Edit]]:
        """Each text's. Without a `folder`, no text is evidence for another."""
        edits: list[list[Edit]] = [[] for _ in range(text_count)]
        run = Run(self, pieces, text_count, folder, shows_progress)
        if run.batches:
            for piece, found in run.edits():
                edits[piece.text_number] += found
        return edits


class Stream:
    """One document that comes in parts, as from a pipe. Each is read in the light of all so far."""

    def __init__(self, proofreader: Proofreader) -> None:
        self._proofreader = proofreader
        self._prose = proofreader.prose()
        self._folder = Folder()

    def edits(self, lines: str) -> list[Edit]:
        if self._folder.errors.symbols >= MOST_CHARACTERS_TOGETHER:
            self._folder = Folder()
        return self._proofreader.edits(self._prose.pieces(lines), 1, self._folder)[0]


class Run:
    """The steps for some texts, all of which are in memory."""

    def __init__(
        self,
        proofreader: Proofreader,
        pieces: Iterable[Piece],
        text_count: int,
        folder: Folder | None,
        shows_progress: bool = False,
    ) -> None:
        self._proofreader = proofreader
        self._proposers = proofreader.proposers
        self._folder = folder
        self._shows_progress = shows_progress
        self._ngrams = folder.ngrams if folder else OwnNgrams()
        self._groups = np.zeros(text_count, int) if folder else np.arange(text_count)
        self.batches = []
        for group in in_batches(pieces):
            batch = Batch(group, self._proposers.model, proofreader.errors)
            groups = [int(self._groups[piece.text_number]) for piece in group]
            self._ngrams.add(batch.symbols.split("\0")[:-1], groups, batch.points)
            self.batches.append(batch)

    def edits(self) -> Iterator[tuple[Piece, list[Edit]]]:
        works = self.judged()
        for work, proposals in zip(works, self._proposals(works), strict=True):
            edits_by_piece = chosen(work.batch, proposals, self._proofreader.threshold)
            for piece, edits in zip(work.batch.pieces, edits_by_piece, strict=True):
                yield piece, sorted([*edits, *self._digit_edits(piece)])

    def judged(self) -> list[Work]:
        """With the last judge's evidence."""
        works = self.each("screening", self.batches, self._screened)
        built_in = judging.built_in_judge(self.batches[0])
        self._narrow(works, SCREENING, LEAST_CHANCES[built_in])
        self.each("judging", works, self._ask_built_in_judge)
        if self._proposers.masked_lm:
            self._narrow(works, built_in, LEAST_CHANCES[MASKED_LM])
            self.each("asking the masked model", works, self._ask_masked_lm, threads=False)
        return works

    def term_cases(self, works: list[Work]) -> list[list[Case]]:
        """With the judges' opinions. A listed term counts the same however clean its text is."""
        cases = []
        for work in works:
            by_judges = work.shortlist.proposals(
                log_odds(work.shortlist.evidence, self._last_judge)
            )
            cases.append(with_opinions(work.listed.terms, by_judges))
        return cases

    @property
    def _last_judge(self) -> str:
        return MASKED_LM if self._proposers.masked_lm else judging.built_in_judge(self.batches[0])

    def each(
        self, step: str, items: Sequence, work: Callable[..., _Result], threads: bool = True
    ) -> list[_Result]:
        """Most of the work is in NumPy, which frees other threads. Torch has threads of its own."""
        total = sum(len(batch.points) for batch in self.batches)
        with (
            Progress(step, total, "characters", only_if_long=True)
            if self._shows_progress
            else nullcontext() as bar
        ):

            def counted(number: int) -> _Result:
                result = work(items[number])
                if bar:
                    bar.advance(len(self.batches[number].points))
                return result

            if len(items) == 1 or not threads:
                return list(map(counted, range(len(items))))
            first = counted(0)  # alone, so that tables are not built twice
            with threadpool_limits(1, "blas"):
                return [first, *on_every_core(counted, range(1, len(items)))]

    def proposed(self, batch: Batch) -> Work:
        listed = self._proposers.listed(batch, self._proofreader.terms)
        return Work(batch, listed, judging.for_screening(self._reading(batch), listed.editable))

    def _narrow(self, works: list[Work], judge: str, least_chance: float) -> None:
        """Keep the edits to which that judge gives such a chance."""
        estimator = self.estimator([work.shortlist.contest(judge) for work in works])
        logs = at_rates(estimator.log_odds, estimator.rates(estimator.log_odds).of_edits, judge)
        chances = estimator.by_batch(estimator.rivals.chances(logs))
        for work, of_work in zip(works, chances, strict=True):
            work.shortlist = work.shortlist.take(of_work >= least_chance)

    def _ask_built_in_judge(self, work: Work) -> None:
        work.shortlist = judging.for_built_in_judge(self._reading(work.batch), work.shortlist)

    def _ask_masked_lm(self, work: Work) -> None:
        assert self._proposers.masked_lm is not None
        guesser = self._proposers.masked_lm.guesser()
        reading = self._reading(work.batch)
        work.shortlist = judging.for_masked_lm(reading, work.shortlist.edits, guesser)

    def estimator(self, contests: list[Contest]) -> Estimator:
        return Estimator(self.batches, contests, self._folder.errors if self._folder else None)

    def _reading(self, batch: Batch) -> Reading:
        return Reading(batch, self._ngrams, self._groups)

    def _screened(self, batch: Batch) -> Work:
        work = self.proposed(batch)
        logs = log_odds(work.shortlist.evidence, SCREENING)
        work.shortlist = work.shortlist.take(logs > _LEAST_SCREENED_LOG_ODDS)
        return work

    def _proposals(self, works: list[Work]) -> Iterator[list[Proposal]]:
        """Each batch's, from every source, with the log odds that its texts' rates give them."""
        estimator = self.estimator([work.shortlist.contest(self._last_judge) for work in works])
        rates = estimator.rates(estimator.log_odds)
        logs = estimator.by_batch(at_rates(estimator.log_odds, rates.of_edits, self._last_judge))
        if self._folder:
            self._folder.errors = rates.tally

        columns = works, logs, self._conversion_slips(works), self.term_cases(works)
        for work, of_work, by_forms, term_cases in zip(*columns, strict=True):
            by_idioms = weighed(work.listed.idioms, "idioms")
            starts, _, idiom_logs = Contest.among(by_idioms)
            texts = work.batch.text_numbers(starts)
            of_texts = {name: values[texts] for name, values in rates.of_texts.items()}
            by_idioms = _with_log_odds(by_idioms, at_rates(idiom_logs, of_texts, "idioms"))
            others = by_forms + by_idioms + work.shortlist.proposals(of_work)
            yield preferring(weighed(term_cases, "terms"), others)

    def _conversion_slips(self, works: list[Work]) -> list[list[Proposal]]:
        """They come from a program and not from the writer, so they have a rate of their own."""
        proposals = [weighed(work.listed.forms, "conversion") for work in works]
        earlier = self._folder.conversion_slips if self._folder else None
        estimator = Estimator(self.batches, list(map(Contest.among, proposals)), earlier)
        rates = estimator.rates(estimator.log_odds)
        if self._folder:
            self._folder.conversion_slips = rates.tally
        logs = at_rates(estimator.log_odds, rates.of_edits, "conversion")
        return list(map(_with_log_odds, proposals, estimator.by_batch(logs)))

    def _digit_edits(self, piece: Piece) -> Iterator[Edit]:
        proofreader = self._proofreader
        if proofreader.errors != "ocr":
            return
        for edit in digit_edits(piece):
            terms = proofreader.terms
            in_a_term = terms and terms.cover(piece.text, edit.start - piece.start)
            if edit.confidence >= proofreader.threshold and not in_a_term:
                yield edit


def _with_log_odds(proposals: list[Proposal], logs: np.ndarray) -> list[Proposal]:
    pairs = zip(proposals, logs.tolist(), strict=True)
    return [proposal._replace(log_odds=log) for proposal, log in pairs]
