from glyph_hf.evaluation.builder import PAIR_FEATURES, EvaluationBuilder


class Cos960(EvaluationBuilder):
    """960 pairs of words, each with the mean of 15 people's similarity ratings from 0 to 4."""

    task = "cos960"
    features = PAIR_FEATURES
    citation = "COS960, published by THUNLP."
    homepage = "https://github.com/thunlp/COS960"
    terms = "MIT."
    license_id = "mit"
