from glyph_hf.evaluation.builder import SENTENCE_PAIR_FEATURES, EvaluationBuilder


class Stsb(EvaluationBuilder):
    """STS-B's test sentences in Chinese, with their similarity from 0 to 5."""

    task = "stsb"
    DEFAULT_CONFIG_NAME = "simplified"
    features = SENTENCE_PAIR_FEATURES
    citation = "The Chinese STS-B of the CSTS collection."
    homepage = "https://github.com/zejunwang1/CSTS"
    terms = "For academic use only."
