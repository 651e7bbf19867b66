from glyph_hf.evaluation.builder import QUERY_FEATURES, EvaluationBuilder


class Drcd(EvaluationBuilder):
    """Questions on Wikipedia passages: the dev split, with a row for each question."""

    task = "drcd"
    features = QUERY_FEATURES
    citation = "Shao et al. 2018."
    homepage = "https://github.com/DRCKnowledgeTeam/DRCD"
    terms = "CC BY-SA 3.0."
    license_id = "cc-by-sa-3.0"
