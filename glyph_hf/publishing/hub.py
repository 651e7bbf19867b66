"""Uploading folders to the Hub."""

import shlex
from pathlib import Path

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.support.progress import logger

from .uploads import Upload, upload_of

_MOST_NAMED_FILES = 10  # in the log's line on what was left out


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


def private_setting(private: bool | None, public: bool) -> bool | None:
    """The two flags of a command as `push_folder` takes them."""
    if private and public:
        raise GlyphError("pass `private` or `public`, not both")
    return False if public else private


def push_folder(
    folder: Path,
    repository: str,
    private: bool | None,
    token: str | None = None,
    kept: bool = True,
) -> str:
    """One commit. Returns the repository's URL. `kept` says that the folder outlives the call.

    A new repository is private unless `private` is False. With True, one that exists must be too.
    """
    upload = upload_of(folder)
    if upload.kind == "dataset" and private is None:
        private = True  # some of the sets state no licence
    check_can_push(repository, token)
    try:
        return _commit(upload, repository, private, token)
    except GlyphError:
        raise
    except Exception as error:  # the client raises its transport's errors as well as its own
        advice = "try again"
        if kept:
            retry = _push_command(folder, repository, private)
            advice = f"the {upload.kind} is whole on disk, and this retries: {retry}"
        raise GlyphError(f"the upload failed ({first_line(error)}); {advice}") from None


def _commit(upload: Upload, repository: str, private: bool | None, token: str | None) -> str:
    from huggingface_hub import CommitOperationAdd, HfApi

    api = HfApi(token=token)
    kind = upload.kind
    url = api.create_repo(repository, repo_type=kind, private=private is not False, exist_ok=True)
    is_private = api.repo_info(url.repo_id, repo_type=kind).private
    if private and not is_private:
        raise GlyphError(
            f"{url.repo_id} exists and is public, so nothing was uploaded; "
            "make it private on the Hub, or choose another name"
        )
    logger.info("uploading %s", ", ".join(upload.files))
    if upload.left_out:
        logger.info("not uploading %s", _first_few(upload.left_out))
    api.create_commit(
        url.repo_id,
        [CommitOperationAdd(name, path) for name, path in upload.files.items()],
        repo_type=kind,
        commit_message=f"Upload a glyph-hf {kind}",
    )
    logger.info("pushed to %s, which is %s", url, "private" if is_private else "public")
    return str(url)


def _push_command(folder: Path, repository: str, private: bool | None) -> str:
    words = ["glyph-hf", "push", str(folder), repository]
    if private is not None:
        words.append("--private" if private else "--public")
    return shlex.join(words)


def _first_few(names: list[str]) -> str:
    listed = ", ".join(names[:_MOST_NAMED_FILES])
    more = len(names) - _MOST_NAMED_FILES
    return f"{listed} and {more:,} more" if more > 0 else listed
