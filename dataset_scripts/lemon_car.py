from glyph_hf.evaluation.builder import TYPO_FEATURES, EvaluationBuilder


class LemonCar(EvaluationBuilder):
    """Native writers' sentences about cars, as written and as meant."""

    task = "lemon_car"
    DEFAULT_CONFIG_NAME = "simplified"
    features = TYPO_FEATURES
    citation = (
        "Wu et al. Rethinking Masked Language Modeling for Chinese Spelling Correction. ACL 2023."
    )
    homepage = "https://github.com/gingasan/lemon"
    terms = "None stated."
