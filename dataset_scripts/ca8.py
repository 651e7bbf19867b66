from glyph_hf.evaluation.builder import ANALOGY_FEATURES, EvaluationBuilder


class Ca8(EvaluationBuilder):
    """Morphological and semantic analogies: a is to b as c is to d."""

    task = "ca8"
    features = ANALOGY_FEATURES
    citation = "CA8 is by Li et al. 2018."
    homepage = "https://github.com/Embedding/Chinese-Word-Vectors"
    terms = "Apache-2.0."
    license_id = "apache-2.0"
