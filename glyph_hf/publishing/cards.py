"""Model cards, from the templates in `model_cards/` and what a folder records of its making."""

import re
import shlex
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.models.storage import CONFIG_FILE, read_json
from glyph_hf.support.files import shipped
from glyph_hf.support.options import flag
from glyph_hf.vectors.provenance import CARD_KEY, Provenance
from glyph_hf.vectors.records import read_record, without_file_names
from glyph_hf.vectors.stored import StoredModel

Json = dict[str, Any]


class _Kind(NamedTuple):
    """What the card of one type of model is made from."""

    template: str
    task: str  # the Hub's pipeline tag
    tag: str
    library: str = "transformers"


_KINDS = {
    "glyph": _Kind("words", "feature-extraction", "word-embeddings"),
    "glyph-autoencoder": _Kind("glyphs", "image-feature-extraction", "autoencoder"),
    "glyph-segmenter": _Kind("segmenter", "token-classification", "word-segmentation"),
    "glyph-corrector": _Kind("corrector", "text-generation", "spelling-correction", "glyph-hf"),
}
_TAGS = ("glyph-hf", "chinese")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#!:@]")


def _single_spaced(value: object) -> str:
    return " ".join(str(value).split())


def as_text(value: object) -> str:
    """Escaped so that Markdown shows it as it is, on one line."""
    return _MARKDOWN_SPECIAL.sub(lambda match: f"&#{ord(match[0])};", _single_spaced(value))


def command_line(record: Json) -> str:
    """The command that makes the model again, with placeholders for the user's files."""
    record = without_file_names(record)
    options = record.get("inputs", {}) | record.get("settings", {})
    arguments = ["glyph-hf", record["command"]]
    for name, value in options.items():
        arguments.append(flag(name))
        if isinstance(value, list):
            arguments += map(_single_spaced, value)
        elif value is not True:  # a switch takes no value
            arguments.append(_single_spaced(value))
    return shlex.join([*arguments, "--output-dir", "out"])


def export_card(model: StoredModel, name: str, format: str) -> Any:
    front_matter: Json = {"tags": list(_TAGS), CARD_KEY: model.provenance.as_json()}
    if format == "sentence-transformers":
        front_matter |= {"library_name": format, "pipeline_tag": "sentence-similarity"}
    return _card(
        ["export", "terms"], name, model.provenance, front_matter, format=format, dim=model.dim
    )


def write_card(folder: Path, name: str) -> None:
    config = read_json(folder / CONFIG_FILE)
    record = read_record(folder)
    provenance = Provenance.from_json(config["provenance"], folder / CONFIG_FILE)
    kind = _KINDS[config["model_type"]]
    front_matter = {
        "library_name": kind.library,
        "pipeline_tag": kind.task,
        "tags": [*_TAGS, kind.tag],
        "eval_results": _eval_results(record, kind.task) or None,
    }
    card = _card(
        [kind.template, "training", "terms"],
        name,
        provenance,
        front_matter,
        location=_python_string(provenance.repository or _single_spaced(name)),
        config=config,
        record=record,
        command=command_line(record) if "command" in record else None,
    )
    card.save(folder / "README.md")


def _python_string(text: str) -> str:
    """For an example in the card, where a backtick could close the code block."""
    return repr(text).replace("`", r"\x60")


def _eval_results(record: Json, task_type: str) -> list[Any]:
    from huggingface_hub import EvalResult

    return [
        EvalResult(
            task_type=task_type,
            dataset_type=test_set,
            dataset_name=test_set,
            dataset_config=result.get("script"),
            metric_type=result["metric"],
            metric_value=round(float(result["score"]), 4),
            metric_name=f"{result['metric']} ({result['used']} of {result['total']} items)",
        )
        for test_set, result in record.get("results", {}).items()
    ]


def card_template(*parts: str) -> str:
    """The named templates of `model_cards/`, one after another."""
    folder = shipped("model_cards")
    return "".join((folder / f"{part}.md").read_text(encoding="utf-8") for part in parts)


def _card(
    templates: list[str], name: str, provenance: Provenance, front_matter: Json, **values: Any
) -> Any:
    """`values` are for the templates."""
    from huggingface_hub import ModelCard, ModelCardData

    name = _single_spaced(name)
    card_data = ModelCardData(
        language="zh",
        license=provenance.license,
        base_model=provenance.base_model,
        model_name=name,
        **front_matter,
    )
    return ModelCard.from_template(
        card_data,
        template_str=card_template(*templates),
        text=as_text,
        name=name,
        provenance=provenance,
        **values,
    )
