from glyph_hf.evaluation.builder import TYPO_FEATURES, EvaluationBuilder


class Sighan2015(EvaluationBuilder):
    """Learners' sentences as written and as meant: the test split."""

    task = "sighan2015"
    features = TYPO_FEATURES
    citation = "The SIGHAN 2015 bake-off on Chinese spelling check."
    homepage = "https://github.com/onebula/sighan_raw"
    terms = "None stated."
