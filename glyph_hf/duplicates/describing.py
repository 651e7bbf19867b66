"""Tells a user how a text differs from the first of its group."""

from collections.abc import Callable, Iterator
from itertools import groupby

from . import edits
from .filler import without_filler
from .judging import Judge
from .punctuation import with_breaks
from .wording import in_one_script, in_one_script_by_character, read_texts, with_digits

# Each kind of harmless difference, and the step that takes it away. Each step follows the last.
_STEP_OF_KIND: dict[str, Callable[[str], str]] = {
    "script": in_one_script,
    "number": with_digits,
    "punctuation": with_breaks,
    "filler": without_filler,
}
_MOST_CHANGES_SHOWN = 6
_LONGEST_SHOWN = 20  # characters of either side of a change


def describe(first: str, second: str, judge: Judge) -> str:
    """The kinds of difference and then the changes, as in "script, typo: [申→伸]"."""
    if first == second:
        return "identical"
    kinds = ", ".join(_kinds(first, second, judge)) or "spacing"
    changes = list(_changes(first, second))
    if not changes:
        return kinds
    shown = changes[:_MOST_CHANGES_SHOWN]
    if len(changes) > len(shown):
        shown.append(f"and {len(changes) - len(shown)} more")
    return f"{kinds}: {' '.join(shown)}"


def _kinds(first: str, second: str, judge: Judge) -> list[str]:
    kinds = list(_kinds_in_writing(first, second))
    first_text, second_text = read_texts([first, second])
    judged = judge.differences(first_text, second_text)
    if judged is None:  # only a threshold groups such texts
        return [*kinds, "wording"]
    if set(judged) - {"typo"}:
        # The marks and numbers of boilerplate would count as differences of their own.
        kinds = [kind for kind in kinds if kind == "script"]
    return kinds + judged


def _kinds_in_writing(first: str, second: str) -> Iterator[str]:
    """The kinds whose step brings the texts closer."""
    distance = _distance_without_spaces(first, second)
    for kind, step in _STEP_OF_KIND.items():
        first = step(first)
        second = step(second)
        distance_left = _distance_without_spaces(first, second)
        if distance_left < distance:
            yield kind
        distance = distance_left


def _changes(first: str, second: str) -> Iterator[str]:
    """As they are written. Those of script and spacing are left out, since they may be many."""
    first = _without_spaces(first)
    second = _without_spaces(second)
    steps = edits.steps(in_one_script_by_character(first), in_one_script_by_character(second))
    for is_change, adjacent_steps in groupby(steps, lambda step: step.tag != "equal"):
        if is_change:
            run = list(adjacent_steps)
            old = first[run[0].src_start : run[-1].src_end]
            new = second[run[0].dest_start : run[-1].dest_end]
            yield _shown_change(_shortened(old), _shortened(new))


def _shown_change(old: str, new: str) -> str:
    if not old:
        return f"[+{new}]"
    if not new:
        return f"[-{old}]"
    return f"[{old}→{new}]"


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 1] + "…"


def _distance_without_spaces(first: str, second: str) -> int:
    return edits.distance(_without_spaces(first), _without_spaces(second))


def _without_spaces(text: str) -> str:
    return "".join(text.split())
