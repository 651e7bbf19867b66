from glyph_hf.evaluation.builder import TYPO_FEATURES, EvaluationBuilder


class CscdNs(EvaluationBuilder):
    """Native writers' sentences from social media, as written and as meant."""

    task = "cscd_ns"
    DEFAULT_CONFIG_NAME = "simplified"
    features = TYPO_FEATURES
    citation = "Hu et al. CSCD-NS: a Chinese Spelling Check Dataset for Native Speakers. 2024."
    homepage = "https://github.com/ktlKTL/C-LLM"
    terms = "For research."
