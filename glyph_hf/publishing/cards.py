"""Model cards, from the templates in `model_cards/` and what a folder records of its making."""

import re
import shlex
from pathlib import Path
from typing import Any

from glyph_hf.models.storage import CONFIG_FILE, read_json
from glyph_hf.support.files import shipped
from glyph_hf.support.options import flag
from glyph_hf.vectors.provenance import CARD_KEY, Provenance
from glyph_hf.vectors.records import read_record, without_file_names
from glyph_hf.vectors.stored import StoredModel

Json = dict[str, Any]
_KINDS = {
    "glyph": ("words", "feature-extraction", "word-embeddings"),
    "glyph-autoencoder": ("glyphs", "image-feature-extraction", "autoencoder"),
    "glyph-segmenter": ("segmenter", "token-classification", "word-segmentation"),
    "glyph-corrector": ("corrector", "text-generation", "spelling-correction"),
}


def as_text(value: object) -> str:
    """Escaped so that Markdown shows it as it is, on one line."""
    return re.sub(
        r"[\\`*_\[\]<>|&~$#!:@]", lambda match: f"&#{ord(match[0])};", " ".join(str(value).split())
    )


def command_line(record: Json) -> str:
    parts, record = ["glyph-hf", record["command"]], without_file_names(record)
    for name, value in (record.get("inputs", {}) | record.get("settings", {})).items():
        values = [] if value is True else value if isinstance(value, list) else [value]
        parts += [flag(name), *(" ".join(str(one).split()) for one in values)]
    return shlex.join([*parts, "--output-dir", "out"])


def _card(templates: list[str], name: str, origin: Provenance, data: Json, **values: Any) -> Any:
    """`data` is for the front matter, and `values` for the templates."""
    from huggingface_hub import ModelCard, ModelCardData

    name, folder = " ".join(name.split()), shipped("model_cards")
    stated: Json = {"license": origin.license, "base_model": origin.base_model, "model_name": name}
    template = "".join((folder / f"{part}.md").read_text(encoding="utf-8") for part in templates)
    values |= {"text": as_text, "name": name, "provenance": origin}
    data_block = ModelCardData(language="zh", **stated, **data)
    return ModelCard.from_template(data_block, template_str=template, **values)


def export_card(model: StoredModel, name: str, format: str) -> Any:
    data: Json = {"tags": ["glyph-hf", "chinese"], CARD_KEY: model.provenance.as_json()}
    if format == "sentence-transformers":
        data |= {"library_name": format, "pipeline_tag": "sentence-similarity"}
    return _card(["export", "terms"], name, model.provenance, data, format=format, dim=model.dim)


def write_card(folder: Path, name: str) -> None:
    from huggingface_hub import EvalResult

    config, record = read_json(folder / CONFIG_FILE), read_record(folder)
    origin = Provenance.from_json(config["provenance"], folder / CONFIG_FILE)
    template, task, tag = _KINDS[config["model_type"]]
    results = [
        EvalResult(
            task_type=task,
            dataset_type=key,
            dataset_name=key,
            dataset_config=result.get("script"),
            metric_type=result["metric"],
            metric_value=round(float(result["score"]), 4),
            metric_name=f"{result['metric']} ({result['used']} of {result['total']} items)",
        )
        for key, result in record.get("results", {}).items()
    ]
    library = "glyph-hf" if template == "corrector" else "transformers"
    data: Json = {"library_name": library, "pipeline_tag": task}
    data |= {"tags": ["glyph-hf", "chinese", tag], "eval_results": results or None}
    # A backtick could close the code block around it.
    location = repr(origin.repository or " ".join(name.split())).replace("`", r"\x60")
    command = "command" in record and command_line(record)
    values = {"location": location, "config": config, "record": record, "command": command}
    _card([template, "training", "terms"], name, origin, data, **values).save(folder / "README.md")
