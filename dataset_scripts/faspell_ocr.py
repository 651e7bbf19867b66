from glyph_hf.evaluation.builder import TYPO_FEATURES, EvaluationBuilder


class FaspellOcr(EvaluationBuilder):
    """Subtitles with real OCR errors: the last 1,000 lines of FASPell's training file."""

    task = "faspell_ocr"
    DEFAULT_CONFIG_NAME = "simplified"
    features = TYPO_FEATURES
    citation = "FASPell, published by iQIYI."
    homepage = "https://github.com/iqiyi/FASPell"
    terms = "GPL-3.0."
    license_id = "gpl-3.0"
