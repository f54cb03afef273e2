"""Loading models from the Hugging Face Hub."""

import logging
from pathlib import Path

from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.utils import disable_progress_bars

from score2lead.errors import ModelError
from score2lead.model.folder import CONFIG, ModelFolder

_PATIENCE_SECONDS = 5
_REFUSED, _NOT_FOUND, _BUSY, _FIRST_SERVER_FAULT = (401, 403), 404, 429, 500
_LONGEST_CAUSE = 200


def open_repository(repository: str, revision: str | None) -> ModelFolder:
    """Every file comes from the commit that the config came from."""
    name = repository + (f"@{revision}" if revision else "")
    quieten()
    offline = not _is_reachable(repository, revision)

    def download(file: str, commit: str | None) -> Path:
        try:
            return Path(hf_hub_download(repository, file, revision=commit, local_files_only=offline))
        except Exception as error:  # the client's transport errors share no narrower base
            raise ModelError(f"model {name}: {_download_cause(error, file)}") from error

    snapshot = download(CONFIG, revision).parent

    def locate(file: str) -> Path:
        return snapshot / file if (snapshot / file).exists() else download(file, snapshot.name)

    folder = ModelFolder.open(name, locate)
    for file in () if offline else folder.config["files"]:
        locate(file)  # all now, so that every command works offline afterwards
    return folder


def _is_reachable(repository: str, revision: str | None) -> bool:
    """One short try, where a download would go on retrying for half a minute."""
    try:
        get_hf_file_metadata(hf_hub_url(repository, CONFIG, revision=revision), timeout=_PATIENCE_SECONDS)
    except Exception as error:
        status = _status_of(error)
        return isinstance(error, errors.HFValidationError) or (0 < status < _FIRST_SERVER_FAULT and status != _BUSY)
    return True


def quieten() -> None:
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()


def cause_of(error: Exception) -> str:
    if _status_of(error) in _REFUSED:
        return "the Hub refused; run `hf auth login` with a token that can write there"
    if _status_of(error) or isinstance(error, errors.HFValidationError):
        return " ".join(str(error).split())[:_LONGEST_CAUSE]
    return "the Hub cannot be reached"


def _download_cause(error: Exception, file: str) -> str:
    if isinstance(error, errors.GatedRepoError):
        return "the repository is gated; ask for access on its page, and run `hf auth login`"
    if isinstance(error, errors.RevisionNotFoundError):
        return "the repository has no such revision"
    if isinstance(error, errors.RemoteEntryNotFoundError):
        return f"the repository is incomplete: it has no {file}"
    if isinstance(error, errors.LocalEntryNotFoundError):
        return f"the Hub cannot be reached, and {file} is not in the cache"
    if _status_of(error) in (*_REFUSED, _NOT_FOUND):
        return "no such folder, and no such repository on the Hub (for a private one, run `hf auth login`)"
    if _status_of(error) or isinstance(error, errors.HFValidationError):
        return cause_of(error)
    if isinstance(error, OSError) and error.filename:
        return f"cannot write {error.filename}: {error.strerror}"
    return f"the download of {file} broke off; run the command again"


def _status_of(error: Exception) -> int:
    """The HTTP status, or 0 where there was no answer."""
    return getattr(getattr(error, "response", None), "status_code", 0)
