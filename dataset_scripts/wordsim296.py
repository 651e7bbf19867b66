from glyph_hf.evaluation.builder import (
    CHEN_ET_AL,
    GWE_TERMS,
    PAIR_FEATURES,
    SU_AND_LEE,
    EvaluationBuilder,
)


class Wordsim296(EvaluationBuilder):
    """296 pairs rated by people from 0 to 5: the 297-line file without its OPEC pair."""

    task = "wordsim296"
    features = PAIR_FEATURES
    citation = f"WordSim-296 is from SemEval-2012 task 4. {CHEN_ET_AL} {SU_AND_LEE}"
    homepage = "https://github.com/ray1007/GWE"
    terms = f"{GWE_TERMS} The CWE repository is MIT."
    license_id = "unknown"
