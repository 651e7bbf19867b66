"""Uploading folders to the Hub."""

import shlex
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from glyph_hf.models.errors import GlyphError, first_line
from glyph_hf.support.progress import logger

from .uploads import Upload, upload_of

_MOST_NAMED_FILES = 10  # in the log's line on what was left out
_PASSING_FAILURES = (408, 429, 500, 502, 503, 504)  # HTTP statuses
_RETRIES = 3
_FIRST_WAIT = 2  # seconds, and twice as long each time
_LONGEST_WAIT = 300  # the Hub counts requests in windows of five minutes


def check_can_push(repository: str, token: str | None = None) -> None:
    """What can be known without the network, so that it is known before a long run."""
    from huggingface_hub import get_token, is_offline_mode
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(repository)
    except ValueError:
        raise GlyphError(
            f"{repository!r} is not a Hub repository name; write it as OWNER/NAME"
        ) from None
    if is_offline_mode():
        raise GlyphError("HF_HUB_OFFLINE is set, so nothing can be pushed; unset it")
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
        return _with_retries(partial(_commit, upload, repository, private, token))
    except GlyphError:
        raise
    except Exception as error:  # the client raises its transport's errors as well as its own
        advice = "try again"
        if kept:
            retry = _push_command(folder, repository, private)
            advice = f"the {upload.kind} is whole on disk, and this retries: {retry}"
        raise GlyphError(f"the upload failed ({first_line(error)}); {advice}") from None


def _with_retries(commit: Callable[[], str]) -> str:
    """The client retries a file's transfer, but not making the repository or the commit.

    Sending the commit twice is safe, since it leaves out the files that the Hub already has.
    """
    from huggingface_hub.errors import HfHubHTTPError

    for retry in range(_RETRIES):
        try:
            return commit()
        except HfHubHTTPError as error:
            status = error.response.status_code
            wait = _asked_wait(error.response.headers) or _FIRST_WAIT * 2**retry
            if status not in _PASSING_FAILURES or wait > _LONGEST_WAIT:
                raise
            logger.warning("the Hub answered %d; trying again in %d s", status, wait)
            time.sleep(wait)
    return commit()


def _asked_wait(headers: Any) -> int | None:
    """The seconds after which the Hub says that it will take requests again."""
    from huggingface_hub.utils import parse_ratelimit_headers

    limit = parse_ratelimit_headers(headers)
    if limit and not limit.remaining:
        return limit.reset_in_seconds + 1
    retry_after = headers.get("Retry-After", "")
    return int(retry_after) if retry_after.isdecimal() else None


def _commit(upload: Upload, repository: str, private: bool | None, token: str | None) -> str:
    from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi

    api = HfApi(token=token)
    kind = upload.kind
    url = api.create_repo(repository, repo_type=kind, private=private is not False, exist_ok=True)
    before: Any = api.repo_info(url.repo_id, repo_type=kind)
    is_private = before.private
    if private and not is_private:
        raise GlyphError(
            f"{url.repo_id} exists and is public, so nothing was uploaded; "
            "make it private on the Hub, or choose another name"
        )
    logger.info("uploading %s", ", ".join(upload.files))
    if upload.left_out:
        logger.info("not uploading %s", _first_few(upload.left_out))
    outdated = upload.outdates(file.rfilename for file in before.siblings or ())
    if outdated:
        logger.info("removing the earlier model's %s", _first_few(outdated))
    additions = [CommitOperationAdd(name, path) for name, path in upload.files.items()]
    api.create_commit(
        url.repo_id,
        [*additions, *map(CommitOperationDelete, outdated)],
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
