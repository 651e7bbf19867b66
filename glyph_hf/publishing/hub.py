"""Uploading folders to the Hub."""

import shlex
from pathlib import Path

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.support.progress import logger


def check_can_push(repository: str, token: str | None = None) -> None:
    """What can be known without the network, so that it is known before a long run."""
    from huggingface_hub import get_token
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(repository)
    except ValueError:
        raise GlyphError(
            f"{repository!r} is not a Hub repository name; write it as OWNER/NAME"
        ) from None
    if not (token or get_token()):
        raise GlyphError("pushing to the Hub needs a token; run `hf auth login` or set HF_TOKEN")


def push_folder(
    folder: Path,
    repository: str,
    private: bool | None,
    kind: str = "model",
    token: str | None = None,
    kept: bool = True,
) -> str:
    """One commit. Returns the repository's URL. `kept` says that the folder outlives the call.

    With `private=None`, a new repository gets its owner's default.
    """
    from huggingface_hub import HfApi

    check_can_push(repository, token)
    api = HfApi(token=token)
    try:
        url = api.create_repo(repository, repo_type=kind, private=private, exist_ok=True)
        if private and not api.repo_info(url.repo_id, repo_type=kind).private:
            raise GlyphError(
                f"{url.repo_id} exists and is public, so nothing was uploaded; "
                "make it private on the Hub, or choose another name"
            )
        api.upload_folder(
            repo_id=url.repo_id,
            folder_path=folder,
            repo_type=kind,
            commit_message=f"Upload a glyph-hf {kind}",
            ignore_patterns=["__pycache__/*", ".*"],
        )
    except GlyphError:
        raise
    except Exception as error:  # the client raises its transport's errors as well as its own
        retry = shlex.join(
            ["glyph-hf", "push", str(folder), repository, *["--private"] * bool(private)]
        )
        advice = f"the {kind} is whole on disk, and this retries: {retry}" if kept else "try again"
        raise GlyphError(f"the upload failed ({first_line(error)}); {advice}") from None
    logger.info("pushed to %s", url)
    return str(url)
