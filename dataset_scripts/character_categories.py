from glyph_hf.evaluation.builder import CATEGORY_FEATURES, EvaluationBuilder


class CharacterCategories(EvaluationBuilder):
    """953 common characters in 26 categories of meaning. It is model-labelled.

    A language model chose the characters by meaning, not by radical, and no person has checked
    them. It stands in for Sun et al.'s unpublished set, and its scores do not compare with theirs.
    """

    task = "character_categories"
    features = CATEGORY_FEATURES
    citation = "After Sun, Lin, Yang, Ji and Wang, Radical-Enhanced Chinese Character Embedding."
    terms = "Apache-2.0, as part of glyph-hf."
    license_id = "apache-2.0"
