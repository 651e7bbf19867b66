"""What every command that makes a model does before and after its work."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glyph_hf.files import remove_drafts
from glyph_hf.models.errors import GlyphError
from glyph_hf.progress import logger
from glyph_hf.publishing.hub import check_can_push, push_folder
from glyph_hf.publishing.output import check_output, model_folder
from glyph_hf.training.options import OutputOptions, RunOptions
from glyph_hf.training.run.checkpoints import checkpoint_path
from glyph_hf.vectors.stored import write_record

if TYPE_CHECKING:
    from glyph_hf.training.run.ranks import Ranks

Writer = Callable[[Path], None]  # puts a model into a folder


def check_destination(options: OutputOptions) -> None:
    """Find now whatever would lose the result at the end."""
    check_output(options.folder, options.overwrite)
    if options.push_to_hub:
        check_can_push(options.push_to_hub)


def check_run(options: RunOptions) -> None:
    if os.environ.get("RANK", "0") != "0":
        logger.setLevel(logging.ERROR)
        return
    check_destination(options)
    if checkpoint_path(options).exists() and not (options.resume or options.overwrite):
        raise GlyphError(
            f"{checkpoint_path(options)} is an unfinished run; "
            "pass `resume=True` to go on, or `overwrite=True` to start again"
        )


def save(options: OutputOptions, record: dict[str, Any], write: Writer) -> None:
    named = {"license": options.license, "repository": options.push_to_hub}
    record["settings"] = options.settings()
    record |= {key: value for key, value in named.items() if value}
    with model_folder(options.folder, options.overwrite) as folder:
        write(folder)
        write_record(folder, record)
    for name, result in record.get("results", {}).items():
        logger.info("%s: %.3f on %d of %d", name, result["score"], result["used"], result["total"])
    logger.info("saved %s", options.folder)


def push(options: OutputOptions) -> None:
    if options.push_to_hub:
        push_folder(options.folder, options.push_to_hub, options.private)


def finish_run(options: RunOptions, ranks: "Ranks", record: dict[str, Any], write: Writer) -> None:
    if ranks.is_main:
        save(options, record, write)
        checkpoint_path(options).unlink(missing_ok=True)
        remove_drafts(checkpoint_path(options))
        remove_drafts(options.folder.resolve())
    ranks.barrier()  # so that any rank can load the folder
    if ranks.is_main:
        push(options)
