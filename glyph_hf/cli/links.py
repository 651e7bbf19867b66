"""The rows of `suggest --link`: a name, its match, the runner-up, and the match's other columns."""

from collections.abc import Iterable, Sequence

from glyph_hf.matching.matcher import Match
from glyph_hf.support.progress import logger

from .printing import print_cells, score_cell

_COLUMNS = ("name", "match", "score", "runner-up", "its score")
# A runner-up is worth a look only if it scores this much, and this share of the match's score.
_LEAST_SCORE = 0.05
_LEAST_SHARE = 0.25


def print_links(
    names: Iterable[tuple[str, list[Match]]], other_columns: Sequence[str], threshold: float
) -> None:
    """Each name comes with its candidates, best first. A blank one has none."""
    logger.info("the columns are: %s", ", ".join([*_COLUMNS, *other_columns]))
    asked = 0
    matched = 0
    for name, candidates in names:
        if candidates:
            asked += 1
        if candidates and candidates[0].score >= threshold:
            matched += 1
            _print_matched(name, candidates[0], candidates[1:])
        else:  # the nearest entry stands as the runner-up
            runner_up = _runner_up_cells(candidates, _LEAST_SCORE)
            print_cells(name, "", "", *runner_up, *("" for _ in other_columns))
    logger.info("%s of %s names have a match", f"{matched:,}", f"{asked:,}")


def _print_matched(name: str, match: Match, others: list[Match]) -> None:
    runner_up = _runner_up_cells(others, max(_LEAST_SHARE * match.score, _LEAST_SCORE))
    metadata = ["" if cell is None else cell for cell in match.metadata.values()]
    print_cells(name, match.entry, score_cell(match.score), *runner_up, *metadata)


def _runner_up_cells(candidates: list[Match], least_score: float) -> list[str]:
    for candidate in candidates:
        if candidate.score >= least_score:
            return [candidate.entry, score_cell(candidate.score)]
    return ["", ""]
