from glyph_hf.evaluation.builder import QUERY_FEATURES, EvaluationBuilder


class Capretrieval(EvaluationBuilder):
    """Short queries and graded captions. A row with no query is only a candidate."""

    task = "capretrieval"
    DEFAULT_CONFIG_NAME = "simplified"
    features = QUERY_FEATURES
    citation = "Xu et al. 2025."
    homepage = "https://github.com/lxucs/CapRetrieval"
    terms = "Apache-2.0."
    license_id = "apache-2.0"
