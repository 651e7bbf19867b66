from glyph_hf.evaluation.builder import QUERY_FEATURES, EvaluationBuilder


class Odsqa(EvaluationBuilder):
    """DRCD's dev questions, spoken and recognised. A row with no query is only a candidate."""

    task = "odsqa"
    features = QUERY_FEATURES
    citation = "Lee et al. 2018."
    homepage = "https://github.com/chiahsuan156/ODSQA"
    terms = "None stated; the passages are CC BY-SA 3.0."
