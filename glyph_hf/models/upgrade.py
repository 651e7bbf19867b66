"""Turns the JSON files of an earlier release's model folder into today's form, as they are loaded.

Each change is keyed on a missing field and not on `format_version`, because 0.2 saved the models
of 0.1 again under its own version number. The vectors come out as they always did.
"""

from typing import Any

Json = dict[str, Any]
BUNDLED_NAME = "glyph-hf's bundled word model"
# Copies of the bundled models did not state their terms. They are known by the command and the
# size of the corpus in their training records.
_BUNDLED_RUNS = {("distill", 26_642_790), ("adapt", 52_777_053)}
_FORMAT_2_WORD_LABELS = ["B-WORD", "I-WORD", "I-WORD", "B-WORD"]


def has_earlier_word_labels(labels: list[str]) -> bool:
    """Whether these are the names that a segmenter of format 2 gave the tags B, I, E and S."""
    return labels == _FORMAT_2_WORD_LABELS


def upgraded_text_rules(rules: Json) -> Json:
    """In format 1 a user's dictionary had no frequencies, and overruled the segmenter."""
    if rules.get("user_counts") is not None:
        return rules
    counts = [0] * len(rules.get("user_words", ()))
    return rules | {"user_counts": counts, "dictionary_overrules": True}


def upgraded_vocabulary(vocabulary: Json, rules: Json) -> Json:
    """Format 1 stored no rule for a text's vector, and no aliases."""
    if vocabulary.get("offsets") is not None:
        return vocabulary
    aliases = _format_1_aliases(vocabulary["words"], rules) if vocabulary["both_scripts"] else {}
    return vocabulary | {"offsets": [], "plain_mean": True, "aliases": aliases}


def _format_1_aliases(words: list[str], rules: Json) -> dict[str, int]:
    """Format 1 looked a word up by its simplified characters before it tried the other variants.

    So a simplified spelling becomes an alias wherever folding it leads to another row.
    """
    fold = str.maketrans(*rules["variants"])
    folded_rows = _commonest_rows(words, fold)
    simplified_rows = _commonest_rows(words, str.maketrans(*rules["simplified"]))
    return {
        word: row
        for word, row in simplified_rows.items()
        if folded_rows.get(word.translate(fold)) != row
    }


def _commonest_rows(words: list[str], table: dict[int, Any]) -> dict[str, int]:
    """The first row for each spelling that `table` gives."""
    return {words[row].translate(table): row for row in reversed(range(len(words)))}


def words_of_earlier_export(tokenizer: Json) -> list[str]:
    """An earlier release's sentence-transformers export listed its words only in its tokenizer."""
    tokens = [token for token, _ in tokenizer["model"]["vocab"][1:]]  # after the unknown token
    if tokenizer["normalizer"]["type"] != "Sequence":
        return tokens
    return [token.replace("_", "") for token in tokens]  # that normaliser marks off Latin words


def upgraded_provenance(config: Json, record: Json) -> Json:
    """Before format 3, what was known of a model's origin stood loose in `training.json`."""
    if config.get("provenance") is not None:
        return config["provenance"]
    if (record.get("command"), record.get("corpus", {}).get("size")) in _BUNDLED_RUNS:
        credit = [BUNDLED_NAME, "The vectors", "cc-by-sa-4.0; its card lists its own sources"]
        return {"name": BUNDLED_NAME, "license": "cc-by-sa-4.0", "credits": [credit]}
    base = record.get("base_model")
    if base == "glyph-hf-bundled":
        base = BUNDLED_NAME
    sources = [[base, "The starting point", ""], [record.get("teacher"), "The teacher", ""]]
    return {
        "license": record.get("license"),
        "repository": record.get("repository"),
        "base_model": base,
        "credits": [source for source in sources if source[0]],
    }
