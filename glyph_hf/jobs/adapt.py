"""`adapt` from start to end."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from xxhash import xxh3_128_hexdigest

from glyph_hf.evaluation.rewording import how_well_found, reworded
from glyph_hf.hanzi.characters import character_counts
from glyph_hf.hanzi.scripts import SIMPLIFIED, convert_mixed
from glyph_hf.io.pairs import TrainingPairs, read_training_pairs
from glyph_hf.io.sources import Source
from glyph_hf.legacy.checkpoints import BegunRun
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.support.linear_algebra import unit
from glyph_hf.support.options import paths, portable, takes
from glyph_hf.support.progress import logger
from glyph_hf.training.corpus.discovery import FEWEST_USES
from glyph_hf.training.corpus.encoding import Corpus, WordRules, dictionary_counts, encode_corpus
from glyph_hf.training.finishing.extending import with_offsets, with_open_vocabulary, with_words
from glyph_hf.training.objectives.spans import (
    SHORTEST_PARAGRAPH,
    NumberedPairs,
    TokenRanges,
    TrainingTexts,
)
from glyph_hf.training.options import AdaptOptions
from glyph_hf.training.run.loop import run
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.numbering import Numbering
from glyph_hf.vectors.privacy import without_identifiers
from glyph_hf.vectors.provenance import Credit
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.vectors.text_encoder import TextEncoder
from glyph_hf.word_vectors import WordVectors

from .saving import claiming_output, finish_run, made_from

_FEWEST_PARAGRAPHS = 20
_HELD_OUT_SHARE, _FEWEST_HELD_OUT, _MOST_HELD_OUT = 0.1, 5, 500
_CHECKED_PARAGRAPHS = 3000
_NEW_WORD_USES = 2
_NEW_WORDS_AMONG = 50_000  # of the commonest, or as many as get offsets
_LEARNING_RATE = 0.004
_SENTENCE = re.compile(r"(?:^|(?<=[。！？\n]))[^。！？\n]{6,30}[。！？]")
_CHARACTER_SHARE = 0.5
_HALF_WEIGHT_SHARE = 1e-4  # of the corpus


@takes(AdaptOptions)
@claiming_output
def adapt(options: AdaptOptions) -> WordVectors:
    """Train a model's text vectors on your own documents, with no labels, and save it.

    The vectors of known words stay as they are. `training.json` has `check`: how well questions
    found your texts, before and after. A warning says if that got no better.

    Returns:
        The model that was saved.

    Raises:
        GlyphError: There are too few or too short texts, or an option or file is not usable.
    """
    options = options.with_defaults({"learning_rate": _LEARNING_RATE})
    earlier = BegunRun(options).model(open_model(options.model).detached())
    if earlier.lexicon.vocabulary.composition == "rnn":
        raise GlyphError("`adapt` needs a table of words, and this model reads glyphs with an RNN")
    pairs = TrainingPairs([], [])
    for path in paths(options.pairs):
        for known, more in zip(pairs, read_training_pairs(path, options.encoding), strict=True):
            known += more
    source, ranks = options.source(), Ranks(options)
    model, corpus = _read(with_open_vocabulary(earlier), source, options)
    texts = _training_texts(model, corpus, pairs, source, options)

    from glyph_hf.training.objectives.sentences import SentenceObjective

    objective = SentenceObjective(options, ranks, model, texts)
    digests = {
        "the corpus": corpus.digest,
        "the model or the pairs": xxh3_128_hexdigest(model.words.data)
        + xxh3_128_hexdigest(ascii(pairs if pairs.negatives else pairs.matches).encode()),
    }
    loss = run(objective, options, ranks, digests)
    before, after = objective.held_out.tolist()
    model = objective.result()
    check = _check(earlier, model, texts, corpus, objective.held_out_pairs)
    model = without_identifiers(model, corpus.private_words(_NEW_WORD_USES), earlier)
    model.record = {"command": "adapt", "inputs": options.inputs(), "loss": loss}
    model.record["corpus"] = {"size": corpus.size, "unit": "words"}
    model.record["held_out"] = {"paragraphs": texts.held_out, "before": before, "after": after}
    model.record["check"] = check
    provenance = made_from(options.model, earlier)
    if options.teacher:
        provenance = provenance.crediting(Credit(portable(options.teacher), "The teacher"))
    finish_run(options, ranks, model.record, provenance, partial(model.write, dtype=earlier.dtype))
    return WordVectors(open_model(options.folder).detached())


def _check(
    earlier: StoredModel,
    model: StoredModel,
    texts: TrainingTexts,
    corpus: Corpus,
    on_pairs: np.ndarray,
) -> dict[str, Any]:
    """Spans find the paragraphs that they came from even when real questions do worse."""
    if np.isfinite(on_pairs).all():
        name, count, scores = "held-out pairs", int(texts.pairs.held_out.sum()), on_pairs.tolist()
    else:
        paragraphs, random = TokenRanges.of_paragraphs(corpus.ids), np.random.default_rng(0)
        chosen = random.permutation(np.flatnonzero(paragraphs.lengths > 2))[:_CHECKED_PARAGRAPHS]
        some = paragraphs.windows(chosen, random)
        spans = zip(some.starts.tolist(), some.lengths.tolist(), strict=True)
        words = [[corpus.words[id] for id in some.ids[start : start + n]] for start, n in spans]
        questions = reworded(words, earlier)
        name, count = "reworded questions", len(questions)
        scores = [how_well_found(questions, words, own) for own in (earlier, model)]
    if scores[1] <= scores[0]:
        logger.warning(
            "adapting did not help: %s find your texts no better than before, so keep the earlier "
            "model. It helps with passages of 50 words or more; for short texts, pass a few "
            "thousand real questions with their answers as `pairs`",
            name,
        )
    return {"on": name, "count": count, "before": scores[0], "after": scores[1]}


def _read(model: StoredModel, source: Source, options: AdaptOptions) -> tuple[StoredModel, Corpus]:
    """The model with the corpus's new words and offsets, and the corpus as that model cuts it."""
    lexicon = model.lexicon
    if not options.no_new_words and lexicon.rules.segmenter in ("rjieba", "jieba"):
        finding = WordRules(discover_from=FEWEST_USES)
        searched = encode_corpus(source, lexicon.segmenter, 1, options.threads, finding)
        rules = lexicon.rules.with_words(dictionary_counts(searched))
        lexicon = Lexicon(lexicon.vocabulary, rules, lexicon.crf)
    corpus = encode_corpus(source, lexicon.segmenter, 1, options.threads)
    # Format 2 added only the words that got offsets, and always gave characters theirs.
    tied = BegunRun(options).version == 2
    counts = list(zip(corpus.words, corpus.counts.tolist(), strict=True))
    if not options.no_new_words:
        commonest = counts[: options.offsets if tied else max(options.offsets, _NEW_WORDS_AMONG)]
        used_again = {word: n for word, n in commonest if n >= _NEW_WORD_USES}
        model = with_words(model, used_again, lexicon.rules)
        logger.info("added %s words", f"{len(model.words) - len(lexicon.index):,}")
    if options.offsets or tied:
        model = with_offsets(model, _offset_weights(model.lexicon, corpus, options.offsets))
    return model, corpus


def _offset_weights(lexicon: Lexicon, corpus: Corpus, most_words: int) -> dict[str, float]:
    """For the corpus's characters, and for its commonest words."""
    uses = Counter[str]()
    for word, count in zip(corpus.words[:most_words], corpus.counts.tolist(), strict=False):
        if (row := lexicon.find(word)) is not None and not HAN_CHARACTER.fullmatch(word):
            uses[lexicon.vocabulary.words[row]] += count
    characters = character_counts(list(map(lexicon.fold, corpus.words)), corpus.counts)
    # An offset's weight is also how fast it learns, so everyday words move least.
    weights = {
        c: _CHARACTER_SHARE * _rarity(n / corpus.size)
        for c, n in characters.items()
        if HAN_CHARACTER.match(c) and n >= _NEW_WORD_USES
    }
    return weights | {word: _rarity(n / corpus.size) for word, n in uses.items()}


def _rarity(share: float) -> float:
    return (_HALF_WEIGHT_SHARE / (_HALF_WEIGHT_SHARE + share)) ** 0.5


def _training_texts(
    model: StoredModel,
    corpus: Corpus,
    pairs: TrainingPairs,
    source: Source,
    options: AdaptOptions,
) -> TrainingTexts:
    paragraphs = TokenRanges.of_paragraphs(corpus.ids)
    usable = np.flatnonzero(paragraphs.lengths >= SHORTEST_PARAGRAPH)
    total = np.count_nonzero(paragraphs.lengths)
    if len(usable) < _FEWEST_PARAGRAPHS:
        raise GlyphError(
            f"too few or too short texts to learn from: {len(usable)} of {total} have "
            f"{SHORTEST_PARAGRAPH} words or more, "
            f"and {_FEWEST_PARAGRAPHS} must; add text, or use the model as it is"
        )
    if len(usable) < total:
        logger.info(
            "%s of %s paragraphs are too short for a span", f"{total - len(usable):,}", f"{total:,}"
        )
    held_out = int(np.clip(_HELD_OUT_SHARE * len(usable), _FEWEST_HELD_OUT, _MOST_HELD_OUT))
    numbering, encoder = Numbering(), TextEncoder(model)
    numbering.of(corpus.words)

    def tokens(texts: Iterable[str]) -> TokenRanges:
        words, numbers, starts = encoder.cut(list(texts))
        return TokenRanges(numbering.of(words)[numbers], starts[:-1], np.diff(starts))

    numbered = NumberedPairs.of(pairs, tokens)
    sentences, taught = _taught_sentences(source, options)
    taught_on = tokens(sentences)
    shuffled = paragraphs[np.random.default_rng(options.seed).permutation(usable)]
    return TrainingTexts(list(numbering), shuffled, held_out, numbered, taught_on, taught)


def _taught_sentences(source: Source, options: AdaptOptions) -> tuple[list[str], np.ndarray]:
    if not options.teacher:
        return [], np.zeros((0, 0), np.float32)
    from glyph_hf.training.distill.teacher import Teacher

    found = {sentence.strip() for block in source.texts() for sentence in _SENTENCE.findall(block)}
    # A sample that does not depend on the order of the text.
    ranked = sorted(found, key=lambda text: xxh3_128_hexdigest(text.encode(errors="replace")))
    sentences = [convert_mixed(text, SIMPLIFIED) for text in ranked[: options.teacher_sentences]]
    if len(sentences) < 2:
        raise GlyphError("the corpus has no short sentences to ask `teacher` for; leave it out")
    vectors = unit(Teacher(str(options.teacher)).check_knows_chinese().vectors(sentences))
    return sentences, unit(vectors - vectors.mean(0))
