"""What every job that makes a model does before and after its work."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TypeVar

from glyph_hf.models.errors import GlyphError
from glyph_hf.publishing.hub import check_can_push, private_setting, push_folder
from glyph_hf.publishing.licenses import check_license
from glyph_hf.publishing.model_folder import check_output, model_folder
from glyph_hf.support.progress import logger
from glyph_hf.support.writing import exclusive
from glyph_hf.training.options import OutputOptions, RunOptions
from glyph_hf.training.run.checkpoints import remove_leftovers
from glyph_hf.training.run.ranks import Ranks, launched_rank, own_accelerate_state
from glyph_hf.vectors.provenance import Provenance
from glyph_hf.vectors.records import Record, write_record
from glyph_hf.vectors.stored import StoredModel

Writer = Callable[[Path], None]  # puts a model into a folder
_Options = TypeVar("_Options", bound=OutputOptions)
_Result = TypeVar("_Result")


def claiming_output(job: Callable[[_Options], _Result]) -> Callable[[_Options], _Result]:
    """Check before a job's long work that its result can be saved, and lock the folder for it."""

    @wraps(job)
    @own_accelerate_state()
    def locked(options: _Options) -> _Result:
        if isinstance(options, RunOptions) and launched_rank():  # only the first rank saves
            logger.setLevel(logging.ERROR)
            return job(options)
        _check_can_save(options)
        with exclusive(options.folder):
            check_output(options.folder, options.overwrite)
            if isinstance(options, RunOptions):
                _check_no_unfinished_run(options)
            return job(options)

    return locked


def _check_can_save(options: OutputOptions) -> None:
    """The checks that need no lock. Whether a model may be replaced is asked under the lock."""
    check_output(options.folder, overwrite=True)
    if options.license:
        check_license(options.license)
    if options.repository:
        private_setting(options.private, options.public)  # refuses the two together
        check_can_push(options.repository)


def _check_no_unfinished_run(options: RunOptions) -> None:
    remove_leftovers(options.checkpoint_path)
    if options.checkpoint_path.exists() and not (options.resume or options.overwrite):
        raise GlyphError(
            f"{options.checkpoint_path} is an unfinished run; "
            "pass `resume=True` to go on, or `overwrite=True` to start again"
        )


def made_from(
    name: object, earlier: StoredModel | None, use: str = "The starting point"
) -> Provenance:
    """The provenance that a new model takes over from `earlier`, which the user called `name`."""
    if earlier is None:
        return Provenance()
    known_as = Path(name).resolve().name if isinstance(name, str | Path) else "An unnamed model"
    return earlier.provenance.derived(known_as, use)


def with_given_terms(provenance: Provenance, options: OutputOptions) -> Provenance:
    """With the licence and the Hub repository that the user gave."""
    license = options.license.lower() if options.license else provenance.license
    return replace(provenance, license=license, repository=options.repository)


def save(options: OutputOptions, record: Record, provenance: Provenance, write: Writer) -> None:
    """Write the model folder, with its record, its provenance and its card."""
    record.setdefault("settings", options.settings())
    stated = with_given_terms(provenance, options)
    if provenance.license not in (None, stated.license):
        logger.warning(
            "`license` is %s, but this is made from a model under %s, whose terms still apply",
            stated.license,
            provenance.license,
        )
    with model_folder(options.folder, options.overwrite) as folder:
        write(folder)
        write_record(folder, record)
        stated.write(folder)
    for name, result in record.get("results", {}).items():
        logger.info("%s: %.3f on %d of %d", name, result["score"], result["used"], result["total"])
    logger.info("saved %s", options.folder)


def push(options: OutputOptions) -> None:
    if options.repository:
        push_folder(
            options.folder, options.repository, private_setting(options.private, options.public)
        )


def finish_run(
    options: RunOptions, ranks: Ranks, record: Record, provenance: Provenance, write: Writer
) -> None:
    """Save the model, remove the checkpoint, and push. Every rank calls it."""
    if ranks.is_main:
        save(options, record, provenance, write)
        options.checkpoint_path.unlink(missing_ok=True)
    ranks.barrier()  # so that any rank can load the folder
    if ranks.is_main:
        remove_leftovers(options.checkpoint_path)  # no rank reads the kept corpus any more
        push(options)
