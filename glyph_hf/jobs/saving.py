"""What every job that makes a model does before and after its work."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from glyph_hf.files import BUNDLED_LICENSE, bundled_model, exclusive, remove_drafts
from glyph_hf.models.errors import GlyphError
from glyph_hf.options import portable
from glyph_hf.progress import logger
from glyph_hf.publishing.hub import check_can_push, push_folder
from glyph_hf.publishing.licenses import check_license
from glyph_hf.publishing.output import check_output, model_folder
from glyph_hf.training.options import OutputOptions, RunOptions
from glyph_hf.training.run.checkpoints import checkpoint_path
from glyph_hf.training.run.ranks import Ranks, launched_rank
from glyph_hf.vectors.stored import StoredModel, write_record

Writer = Callable[[Path], None]  # puts a model into a folder


@contextmanager
def claimed(options: OutputOptions) -> Iterator[None]:
    """Find now whatever would lose the result at the end, and keep other runs off the folder."""
    check_output(options.folder, overwrite=True)
    if options.license:
        check_license(options.license)
    if options.push_to_hub:
        check_can_push(options.push_to_hub)
    with exclusive(options.folder):
        check_output(options.folder, options.overwrite)
        yield


@contextmanager
def claimed_run(options: RunOptions) -> Iterator[None]:
    if launched_rank():
        logger.setLevel(logging.ERROR)
        yield
        return
    with claimed(options):
        remove_drafts(checkpoint_path(options))
        if checkpoint_path(options).exists() and not (options.resume or options.overwrite):
            raise GlyphError(
                f"{checkpoint_path(options)} is an unfinished run; "
                "pass `resume=True` to go on, or `overwrite=True` to start again"
            )
        yield


def lineage(name: object, earlier: StoredModel) -> dict[str, Any]:
    """What a model's record takes over from the model that it was made from."""
    bundled = name in (None, "bundled") or (
        isinstance(name, str | Path) and Path(name).resolve() == Path(bundled_model()).resolve()
    )
    on_hub = isinstance(name, str) and not bundled and not Path(name).expanduser().exists()
    base = str(name).partition("@")[0] if on_hub else earlier.record.get("repository")
    facts = {
        "base_model": base
        or (
            "glyph-hf-bundled"
            if bundled
            else portable(Path(name) if isinstance(name, str) else name)
        ),
        "license": earlier.record.get("license") or (BUNDLED_LICENSE if bundled else None),
    }
    return {key: value for key, value in facts.items() if value}


def save(options: OutputOptions, record: dict[str, Any], write: Writer) -> None:
    named = {
        "license": options.license and options.license.lower(),
        "repository": options.push_to_hub,
    }
    record.setdefault("settings", options.settings())
    record |= {key: value for key, value in named.items() if value}
    with model_folder(options.folder, options.overwrite) as folder:
        write(folder)
        write_record(folder, record)
    for name, result in record.get("results", {}).items():
        logger.info("%s: %.3f on %d of %d", name, result["score"], result["used"], result["total"])
    logger.info("saved %s", options.folder)


def push(options: OutputOptions) -> None:
    if options.push_to_hub:
        push_folder(options.folder, options.push_to_hub, options.private or None)


def finish_run(options: RunOptions, ranks: Ranks, record: dict[str, Any], write: Writer) -> None:
    if ranks.is_main:
        save(options, record, write)
        checkpoint_path(options).unlink(missing_ok=True)
    ranks.barrier()  # so that any rank can load the folder
    if ranks.is_main:
        push(options)
