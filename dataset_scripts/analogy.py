from glyph_hf.evaluation.builder import (
    ANALOGY_FEATURES,
    CHEN_ET_AL,
    GWE_TERMS,
    SU_AND_LEE,
    EvaluationBuilder,
)


class Analogy(EvaluationBuilder):
    """Capital, city and family analogies: a is to b as c is to d.

    The traditional file has 1,124 questions, with repeats among the capitals. The simplified
    original is shorter, with 953.
    """

    task = "analogy"
    features = ANALOGY_FEATURES
    citation = f"{CHEN_ET_AL} {SU_AND_LEE}"
    homepage = "https://github.com/ray1007/GWE"
    terms = f"{GWE_TERMS} The CWE repository is MIT."
    license_id = "unknown"
