from glyph_hf.evaluation.builder import GWE_TERMS, JOB_FEATURES, SU_AND_LEE, EvaluationBuilder


class JobPlace(EvaluationBuilder):
    """600 questions, one for each ordered pair of 25 jobs. Any place of the second job is right."""

    task = "job_place"
    features = JOB_FEATURES
    citation = SU_AND_LEE
    homepage = "https://github.com/ray1007/GWE"
    terms = GWE_TERMS
    license_id = "unknown"
