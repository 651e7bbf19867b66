from glyph_hf.evaluation.builder import QUERY_FEATURES, EvaluationBuilder


class Cmrc2018(EvaluationBuilder):
    """Questions on Wikipedia passages: the dev split, with a row for each question."""

    task = "cmrc2018"
    DEFAULT_CONFIG_NAME = "simplified"
    features = QUERY_FEATURES
    citation = "Cui et al. 2019."
    homepage = "https://github.com/ymcui/cmrc2018"
    terms = "CC BY-SA 4.0."
    license_id = "cc-by-sa-4.0"
