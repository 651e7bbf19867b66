"""Model cards, from the templates in `model_cards/` and what a folder records of its making."""

import re
import shlex
from pathlib import Path
from typing import Any

from glyph_hf.files import shipped
from glyph_hf.models.storage import CONFIG_FILE, read_json
from glyph_hf.options import flag
from glyph_hf.vectors.stored import read_record

_KINDS = {
    "glyph": ("words", "feature-extraction", "word-embeddings"),
    "glyph-autoencoder": ("glyphs", "image-feature-extraction", "autoencoder"),
    "glyph-segmenter": ("segmenter", "token-classification", "word-segmentation"),
}


def as_text(value: object) -> str:
    """Escaped so that Markdown shows it as it is, on one line."""
    return re.sub(
        r"[\\`*_\[\]<>|&~$#!:@]", lambda match: f"&#{ord(match[0])};", " ".join(str(value).split())
    )


def command_line(record: dict[str, Any]) -> str:
    parts = ["glyph-hf", record["command"]]
    for name, value in (record.get("inputs", {}) | record.get("settings", {})).items():
        values = [] if value is True else value if isinstance(value, list) else [value]
        parts += [flag(name), *(" ".join(str(one).split()) for one in values)]
    return shlex.join([*parts, "--output-dir", "out"])


def write_card(folder: Path, name: str) -> None:
    from huggingface_hub import EvalResult, ModelCard, ModelCardData

    config, record = read_json(folder / CONFIG_FILE), read_record(folder)
    template, task, tag = _KINDS[config["model_type"]]
    results = record.get("results", {})
    name = " ".join(name.split())
    data = ModelCardData(
        language="zh",
        library_name="transformers",
        license=record.get("license") and " ".join(record["license"].split()),
        base_model=base
        if re.fullmatch(r"[\w.-]+(/[\w.-]+)?", base := record.get("base_model", ""), re.ASCII)
        else None,
        pipeline_tag=task,
        tags=["glyph-hf", "chinese", tag],
        model_name=name,
        eval_results=[
            EvalResult(
                task_type=task,
                dataset_type=key,
                dataset_name=key,
                dataset_config=result.get("script"),
                metric_type=result["metric"],
                metric_value=round(float(result["score"]), 4),
                metric_name=f"{result['metric']} ({result['used']} of {result['total']} items)",
            )
            for key, result in results.items()
        ]
        or None,
    )
    folder_of_templates = shipped("model_cards")
    card = ModelCard.from_template(
        data,
        template_str="".join(
            (folder_of_templates / f"{part}.md").read_text(encoding="utf-8")
            for part in (template, "shared")
        ),
        text=as_text,
        name=name,
        # A backtick could close the code block around it.
        location=repr(record.get("repository") or name).replace("`", r"\x60"),
        config=config,
        record=record,
        command="command" in record and command_line(record),
    )
    card.save(folder / "README.md")
