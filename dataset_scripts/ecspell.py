from glyph_hf.evaluation.builder import TYPO_FEATURES, EvaluationBuilder


class Ecspell(EvaluationBuilder):
    """Medical sentences with typing errors, as written and as meant."""

    task = "ecspell"
    DEFAULT_CONFIG_NAME = "simplified"
    features = TYPO_FEATURES
    citation = "ECSpell."
    homepage = "https://github.com/aopolin-lv/ECSpell"
    terms = "MIT."
    license_id = "mit"
