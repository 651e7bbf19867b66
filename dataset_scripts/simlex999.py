from glyph_hf.evaluation.builder import GWE_TERMS, PAIR_FEATURES, SU_AND_LEE, EvaluationBuilder


class Simlex999(EvaluationBuilder):
    """SimLex-999 in Su and Lee's translation, with the similarity ratings of the English pairs."""

    task = "simlex999"
    features = PAIR_FEATURES
    citation = f"SimLex-999 is by Hill, Reichart and Korhonen. {SU_AND_LEE}"
    homepage = "https://github.com/ray1007/GWE"
    terms = GWE_TERMS
    license_id = "unknown"
