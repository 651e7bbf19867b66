"""The two files that make `SentenceTransformer(folder)` give the text's vector.

Without them it would take the plain mean of the words.
"""

from pathlib import Path

from .storage import write_json

SENTENCE_MODULES: dict[str, object] = {
    "modules.json": [
        {"idx": 0, "name": "0", "path": "", "type": "sentence_transformers.models.Transformer"}
    ],
    "sentence_bert_config.json": {
        "modality_config": {
            "text": {"method": "get_text_features", "method_output_name": "pooler_output"}
        },
        "module_output_name": "sentence_embedding",
    },
}


def write_sentence_modules(folder: str | Path) -> list[str]:
    """Returns the files' paths.

    One that exists is left. sentence-transformers' trainer saves its own, which may name more
    modules, and then saves the tokenizer again.
    """
    for name, content in SENTENCE_MODULES.items():
        if not Path(folder, name).exists():
            write_json(Path(folder, name), content, indent=2)
    return [str(Path(folder, name)) for name in SENTENCE_MODULES]
