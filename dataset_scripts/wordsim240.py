from glyph_hf.evaluation.builder import (
    CHEN_ET_AL,
    GWE_TERMS,
    PAIR_FEATURES,
    SU_AND_LEE,
    EvaluationBuilder,
)


class Wordsim240(EvaluationBuilder):
    """240 pairs of words, rated by people for relatedness from 0 to 10."""

    task = "wordsim240"
    features = PAIR_FEATURES
    citation = f"WordSim-240 is by Wang et al. 2011. {CHEN_ET_AL} {SU_AND_LEE}"
    homepage = "https://github.com/ray1007/GWE"
    terms = f"{GWE_TERMS} The CWE repository is MIT."
    license_id = "unknown"
