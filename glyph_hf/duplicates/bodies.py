"""Two long texts may be one body with different boilerplate."""

from collections.abc import Iterable
from typing import NamedTuple

from .boilerplate import Day, Span, boilerplate_of
from .content import Content
from .punctuation import with_breaks, without_breaks
from .typos import differ_only_in_typos
from .wording import in_one_script, with_digits

SHORTEST_BODY = 120  # characters that two texts must share, to differ in their boilerplate
_LEAST_BODY_SHARE = 0.5  # of a text
_BETWEEN_NUMBERS = "|"  # what `with_breaks` puts there, which depends on what was left out


class Article(NamedTuple):
    """A text, and what is left of it without its boilerplate."""

    whole: str  # marked, with no breaks
    body: Content
    parts: dict[str, str]  # the boilerplate, by where it stands
    title_numbers: set[str]
    days: set[Day]

    @classmethod
    def of(cls, written: str) -> "Article":
        text = in_one_script(written)
        spans, title_numbers, days = boilerplate_of(text)
        body = _blanked(text, spans)
        kept = [place for place, character in enumerate(body) if character.isalnum()]
        first, last = (kept[0], kept[-1]) if kept else (0, 0)
        inside = (text[start:end] for start, end in sorted(spans) if first < start < last)
        return cls(
            whole=without_breaks(_marked(text)),
            body=Content(_marked(body)),
            parts={"header": text[:first], "insert": "".join(inside), "footer": text[last + 1 :]},
            title_numbers=title_numbers,
            days=days,
        )


def differences_around_a_body(
    first: Article, second: Article, *, allow_typos: bool
) -> list[str] | None:
    """Which of "typo", "header", "insert" and "footer" set them apart; None if more does."""
    if max(len(first.body.text), len(second.body.text)) < SHORTEST_BODY:
        return None
    if any(len(each.body.text) < _LEAST_BODY_SHARE * len(each.whole) for each in (first, second)):
        return None
    if first.title_numbers - second.title_numbers and second.title_numbers - first.title_numbers:
        return None

    kinds = [
        part for part in first.parts if _words(first.parts[part]) != _words(second.parts[part])
    ]
    # Where nothing marks the end of a title or a caption, it takes some of the body with it.
    if first.body.text == second.body.text or (_has(first, second) and _has(second, first)):
        return kinds
    if allow_typos and differ_only_in_typos(first.body.text, second.body.text):
        return ["typo", *kinds]
    return None


def _has(article: Article, other: Article) -> bool:
    """Whether it has all of the other's body, in order."""
    remaining = iter(article.whole)
    wanted = without_breaks(other.body.with_filler).replace(_BETWEEN_NUMBERS, "")
    return all(character in remaining for character in wanted)


def _blanked(text: str, spans: Iterable[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = "\n" * (end - start)
    return "".join(characters)


def _marked(text: str) -> str:
    return with_breaks(with_digits(text))


def _words(text: str) -> str:
    return without_breaks(with_breaks(text))
