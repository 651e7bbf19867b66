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
from glyph_hf.legacy.checkpoints import Conventions
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.models.normalization import HAN_CHARACTER
from glyph_hf.models.segmentation import Segmenter, TextRules
from glyph_hf.support.linear_algebra import unit
from glyph_hf.support.options import paths, portable, takes
from glyph_hf.support.progress import logger
from glyph_hf.training.corpus.discovery import FEWEST_USES, known_words
from glyph_hf.training.corpus.encoding import Corpus, WordRules, dictionary_counts, encode_corpus
from glyph_hf.training.corpus.fragments import find_fragments
from glyph_hf.training.corpus.numbering import CutTexts, Numbering
from glyph_hf.training.finishing.extending import with_offsets, with_open_vocabulary, with_words
from glyph_hf.training.objectives.spans import (
    SHORTEST_PARAGRAPH,
    HeldOutScores,
    NumberedPairs,
    TokenRanges,
    TrainingTexts,
)
from glyph_hf.training.options import AdaptOptions
from glyph_hf.training.run.checkpoints import Checkpoint
from glyph_hf.training.run.kept_corpus import CutCorpus, KeptCorpus
from glyph_hf.training.run.loop import run
from glyph_hf.training.run.ranks import Ranks
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.privacy import without_identifiers
from glyph_hf.vectors.provenance import Credit, Provenance
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.word_vectors import WordVectors

from .saving import claiming_output, finish_run, made_from

_LEARNING_RATE = 0.004  # tuned

_FEWEST_PARAGRAPHS = 20
# How many paragraphs are held out, to score the model on.
_HELD_OUT_SHARE = 0.1
_FEWEST_HELD_OUT = 5
_MOST_HELD_OUT = 500
# The final check asks a question about each of so many paragraphs, of so many words or more.
_CHECKED_PARAGRAPHS = 3000
_SHORTEST_CHECKED = 3

_NEW_WORD_USES = 2  # a word or character that is used once gets no row
_NEW_WORDS_AMONG = 50_000  # of the commonest words, or as many as get offsets
_CHARACTER_WEIGHT = 0.5  # of a character's offset, beside that of an equally rare word; tuned
_COMMON_SHARE = 1e-4  # of the corpus; the offset of a commoner word weighs much less

# A whole sentence of 6 to 30 characters, which a teacher is asked for.
_SHORT_SENTENCE = re.compile(r"(?:^|(?<=[。！？\n]))[^。！？\n]{6,30}[。！？]")


@takes(AdaptOptions)
@claiming_output
def adapt(given: AdaptOptions) -> WordVectors:
    """Train a model's text vectors on your own documents, with no labels, and save it.

    The vectors of known words stay as they are. `training.json` has `check`: how well questions
    found your texts, before and after. A warning says if that got no better.

    Returns:
        The model that was saved.

    Raises:
        GlyphError: There are too few or too short texts, or an option or file is not usable.
    """
    checkpoint = Checkpoint(given)
    options = given.with_defaults(checkpoint.option_defaults())
    options = options.with_defaults({"learning_rate": _LEARNING_RATE})
    earlier = _earlier_model(options, checkpoint.conventions)
    pairs = _read_pairs(options)
    source = options.source()
    ranks = Ranks(options)

    model = with_open_vocabulary(earlier)
    corpus, rules = _read_corpus(source, model.lexicon.segmenter, options, checkpoint.corpus)
    model = _extended(model, corpus, rules, options, checkpoint.conventions)
    texts = _training_texts(model, corpus, pairs, source, options, checkpoint.corpus)

    from glyph_hf.training.objectives.sentences import SentenceObjective  # it imports torch

    # Spans teach what a passage is about. Only labels keep a model right about short texts.
    has_labels = bool(options.pairs or options.teacher)
    cautious = checkpoint.conventions.cautious_adapting and options.offsets > 0 and not has_labels
    objective = SentenceObjective(options, ranks, model, texts, keeps_everyday_words=cautious)
    loss = run(objective, options, ranks, _digests(model, corpus, pairs), checkpoint)
    model = objective.result()

    check = _check(earlier, model, texts, corpus, objective.pair_scores)
    model = without_identifiers(model, corpus.private_words(_NEW_WORD_USES), earlier)
    model.record = {
        "command": "adapt",
        "inputs": options.inputs(),
        "loss": loss,
        "corpus": {"size": corpus.size, "unit": "words"},
        "held_out": {"paragraphs": texts.held_out, **objective.span_scores._asdict()},
        "check": check,
    }
    write = partial(model.write, dtype=earlier.dtype)
    finish_run(options, ranks, model.record, _provenance(options, earlier), write)
    return WordVectors(open_model(options.folder).detached())


def _earlier_model(options: AdaptOptions, conventions: Conventions) -> StoredModel:
    model = conventions.starting_model(open_model(options.model).detached())
    if model.lexicon.vocabulary.composition == "rnn":
        raise GlyphError("`adapt` needs a table of words, and this model reads glyphs with an RNN")
    return model


def _read_pairs(options: AdaptOptions) -> TrainingPairs:
    pairs = TrainingPairs([], [])
    for path in paths(options.pairs):
        in_file = read_training_pairs(path, options.encoding)
        pairs.matches.extend(in_file.matches)
        pairs.negatives.extend(in_file.negatives)
    return pairs


def _read_corpus(
    source: Source, segmenter: Segmenter, options: AdaptOptions, kept: KeptCorpus
) -> CutCorpus:
    cut = partial(_cut_corpus, source, segmenter, options)
    return kept.read(source, segmenter, min_count=1, cut=cut)


def _cut_corpus(source: Source, segmenter: Segmenter, options: AdaptOptions) -> CutCorpus:
    """The corpus as the adapted model will cut it.

    One pass finds the new words, and a second cuts with them in the dictionary. There they compete
    with the segmenter's own words, so joining them in the first pass would give another cut.
    """
    if not options.no_new_words and segmenter.rules.cuts_by_dictionary:
        discovering = WordRules(discover_from=FEWEST_USES)
        searched = encode_corpus(
            source, segmenter, min_count=1, threads=options.threads, rules=discovering
        )
        rules = segmenter.rules.with_words(dictionary_counts(searched))
        segmenter = Segmenter(rules, segmenter.crf)
    corpus = encode_corpus(source, segmenter, min_count=1, threads=options.threads)
    return CutCorpus(corpus, segmenter.rules)


def _extended(
    model: StoredModel,
    corpus: Corpus,
    rules: TextRules,
    options: AdaptOptions,
    conventions: Conventions,
) -> StoredModel:
    """The model with the corpus's new words and its rules, and with room for the offsets."""
    if not options.no_new_words:
        among = max(options.offsets, _NEW_WORDS_AMONG)
        if conventions.new_words_need_offsets:
            among = options.offsets
        commonest = _commonest(corpus, among)
        used_again = {word: count for word, count in commonest.items() if count >= _NEW_WORD_USES}
        if conventions.cautious_adapting and rules.cuts_by_dictionary:
            is_known = known_words([*rules.user_words, *model.lexicon.index])
            for fragment in find_fragments(commonest, is_known, new_words=rules.dictionary):
                used_again.pop(fragment, None)
        earlier_size = len(model.words)
        model = with_words(model, used_again, rules)
        logger.info("added %s words", f"{len(model.words) - earlier_size:,}")
    if options.offsets or conventions.characters_always_get_offsets:
        weights = _character_weights(model.lexicon, corpus)
        weights |= _word_weights(model.lexicon, corpus, options.offsets)
        model = with_offsets(model, weights)
    return model


def _commonest(corpus: Corpus, most_words: int) -> dict[str, int]:
    return dict(zip(corpus.words[:most_words], corpus.counts[:most_words].tolist(), strict=True))


def _character_weights(lexicon: Lexicon, corpus: Corpus) -> dict[str, float]:
    """The weight of the offset of each Han character in the corpus."""
    folded = [lexicon.fold(word) for word in corpus.words]
    size = corpus.size
    return {
        character: _CHARACTER_WEIGHT * _rarity(count / size)
        for character, count in character_counts(folded, corpus.counts).items()
        if HAN_CHARACTER.match(character) and count >= _NEW_WORD_USES
    }


def _word_weights(lexicon: Lexicon, corpus: Corpus, most_words: int) -> dict[str, float]:
    """The weight of the offset of each of the corpus's commonest words, as the model spells it."""
    uses = Counter[str]()
    for word, count in _commonest(corpus, most_words).items():
        row = lexicon.find(word)
        if row is not None and not HAN_CHARACTER.fullmatch(word):
            uses[lexicon.vocabulary.words[row]] += count
    size = corpus.size
    return {word: _rarity(count / size) for word, count in uses.items()}


def _rarity(share: float) -> float:
    """An offset's weight is also how fast it learns, so everyday words move least."""
    return (_COMMON_SHARE / (_COMMON_SHARE + share)) ** 0.5


def _training_texts(
    model: StoredModel,
    corpus: Corpus,
    pairs: TrainingPairs,
    source: Source,
    options: AdaptOptions,
    kept: KeptCorpus,
) -> TrainingTexts:
    """The paragraphs, the pairs and the teacher's sentences, with one numbering of their words."""
    paragraphs = _shuffled_paragraphs(corpus, options.seed)
    held_out = int(np.clip(_HELD_OUT_SHARE * len(paragraphs), _FEWEST_HELD_OUT, _MOST_HELD_OUT))
    numbering = Numbering()
    numbering.of(corpus.words)  # first, so that they keep their ids
    cut = partial(CutTexts.of, model.segmenter)

    def numbered(texts: Iterable[str]) -> TokenRanges:
        words, numbers, starts = kept.other_texts(list(texts), cut)
        return TokenRanges(numbering.of(words)[numbers], starts[:-1], np.diff(starts))

    numbered_pairs = NumberedPairs.of(pairs, numbered)
    sentences, teacher_vectors = _taught_sentences(source, options)
    numbered_sentences = numbered(sentences)
    return TrainingTexts(
        words=list(numbering),
        paragraphs=paragraphs,
        held_out=held_out,
        pairs=numbered_pairs,
        sentences=numbered_sentences,
        teacher_vectors=teacher_vectors,
    )


def _shuffled_paragraphs(corpus: Corpus, seed: int) -> TokenRanges:
    """Those that are long enough to take a span from."""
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
    return paragraphs[np.random.default_rng(seed).permutation(usable)]


def _taught_sentences(source: Source, options: AdaptOptions) -> tuple[list[str], np.ndarray]:
    """Short sentences of the corpus, and the teacher's centred unit vector for each."""
    if not options.teacher:
        return [], np.zeros((0, 0), np.float32)
    from glyph_hf.training.distill.teacher import Teacher

    distinct: set[str] = set()
    for block in source.texts():
        distinct.update(sentence.strip() for sentence in _SHORT_SENTENCE.findall(block))
    # Sorting by a hash gives a sample that does not depend on the order of the text.
    shuffled = sorted(distinct, key=lambda text: xxh3_128_hexdigest(text.encode(errors="replace")))
    sentences = [convert_mixed(text, SIMPLIFIED) for text in shuffled[: options.teacher_sentences]]
    if len(sentences) < 2:
        raise GlyphError("the corpus has no short sentences to ask `teacher` for; leave it out")
    teacher = Teacher(str(options.teacher)).check_knows_chinese()
    vectors = unit(teacher.vectors(sentences))
    return sentences, unit(vectors - vectors.mean(axis=0))


def _digests(model: StoredModel, corpus: Corpus, pairs: TrainingPairs) -> dict[str, str]:
    """The inputs that must be the same on every rank, and when the run is resumed."""
    # Stored checkpoints hold a digest of exactly this text.
    spelled_pairs = ascii(pairs.matches)
    if pairs.negatives:
        spelled_pairs = f"TrainingPairs(matches={pairs.matches!a}, negatives={pairs.negatives!a})"
    model_digest = xxh3_128_hexdigest(model.words.data)
    pairs_digest = xxh3_128_hexdigest(spelled_pairs.encode())
    return {"the corpus": corpus.digest, "the model or the pairs": model_digest + pairs_digest}


def _check(
    earlier: StoredModel,
    model: StoredModel,
    texts: TrainingTexts,
    corpus: Corpus,
    pair_scores: HeldOutScores,
) -> dict[str, Any]:
    """How well questions find the texts, before and after. It warns if that got no better.

    The held-out spans cannot tell: they find their paragraphs even when real questions do worse.
    """
    if np.isfinite(pair_scores).all():
        name = "held-out pairs"
        count = int(texts.pairs.held_out.sum())
        before, after = pair_scores
    else:
        paragraphs = _sampled_paragraphs(corpus)
        questions = reworded(paragraphs, earlier)
        name = "reworded questions"
        count = len(questions)
        before = how_well_found(questions, paragraphs, earlier)
        after = how_well_found(questions, paragraphs, model)
    if after <= before:
        logger.warning(
            "adapting did not help: %s find your texts no better than before, so keep the earlier "
            "model. It helps with passages of 50 words or more; for short texts, pass a few "
            "thousand real questions with their answers as `pairs`",
            name,
        )
    return {"on": name, "count": count, "before": before, "after": after}


def _sampled_paragraphs(corpus: Corpus) -> list[list[str]]:
    """The words of each paragraph that the final check asks about."""
    random = np.random.default_rng(0)
    paragraphs = TokenRanges.of_paragraphs(corpus.ids)
    usable = np.flatnonzero(paragraphs.lengths >= _SHORTEST_CHECKED)
    sample = paragraphs.windows(random.permutation(usable)[:_CHECKED_PARAGRAPHS], random)
    word_lists = []
    for start, length in zip(sample.starts.tolist(), sample.lengths.tolist(), strict=True):
        word_lists.append([corpus.words[id] for id in sample.ids[start : start + length]])
    return word_lists


def _provenance(options: AdaptOptions, earlier: StoredModel) -> Provenance:
    provenance = made_from(options.model, earlier)
    if options.teacher:
        return provenance.crediting(Credit(portable(options.teacher), "The teacher"))
    return provenance
