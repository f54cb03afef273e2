"""Loading models from the Hugging Face Hub, and publishing them there."""

from __future__ import annotations

import logging
from pathlib import Path

from huggingface_hub import HfApi, errors, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.utils import disable_progress_bars

from score2lead.errors import ModelError, OptionError
from score2lead.model.find import REPOSITORY, find_model
from score2lead.model.folder import CARD, CONFIG, ModelFolder

_PATIENCE_SECONDS = 5


def open_repository(repository: str, revision: str | None) -> ModelFolder:
    """Every file comes from the commit that the config came from."""
    name = repository + (f"@{revision}" if revision else "")
    _quiet()

    offline = not _is_reachable(repository, revision)

    def download(file: str, commit: str | None) -> Path:
        try:
            return Path(hf_hub_download(repository, file, revision=commit, local_files_only=offline))
        except (OSError, ValueError, errors.HfHubHTTPError) as error:
            raise ModelError(f"model {name}: {_cause(error, file)}") from error

    snapshot = download(CONFIG, revision).parent

    def locate(file: str) -> Path:
        return snapshot / file if (snapshot / file).exists() else download(file, snapshot.name)

    return ModelFolder.open(name, locate)


def _is_reachable(repository: str, revision: str | None) -> bool:
    """One short try, where a download would go on retrying for half a minute."""
    try:
        get_hf_file_metadata(hf_hub_url(repository, CONFIG, revision=revision), timeout=_PATIENCE_SECONDS)
    except Exception as error:  # the client's transport errors share no narrower base
        return isinstance(error, errors.HfHubHTTPError | errors.HFValidationError)
    return True


def publish(model: str, repository: str, private: bool = True) -> str:
    """Uploads a model's config, weights and card, and never a run's checkpoints. Returns its address."""
    named = REPOSITORY.fullmatch(repository)
    if not named or named["revision"]:
        raise OptionError(f"{repository!r} is not a repository name like OWNER/REPO")
    folder = find_model(model)
    for file in folder.config["files"]:
        folder.read(file)
    if not folder.locate(CARD).is_file():
        raise ModelError(f"model {model} has no card; write its {CARD} first")
    _quiet()
    api = HfApi()
    try:
        address = api.create_repo(repository, private=private, exist_ok=True)
        # Creating leaves an existing repository as it is, so a public one would expose the model.
        if private and not api.model_info(repository).private:
            raise ModelError(f"{repository} already exists and is public; add --public to publish there")
        files = [CONFIG, CARD, *folder.config["files"]]
        api.upload_folder(repo_id=repository, folder_path=folder.locate(CONFIG).parent, allow_patterns=files)
    except ModelError:
        raise
    except Exception as error:  # the client's transport errors share no narrower base
        raise ModelError(f"cannot publish to {repository}: {_cause(error, '')}") from error
    return str(address)


def _quiet() -> None:
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    disable_progress_bars()


def _cause(error: Exception, file: str) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if isinstance(error, errors.RevisionNotFoundError):
        return "the repository has no such revision"
    if isinstance(error, errors.RemoteEntryNotFoundError):
        return f"the repository is incomplete: it has no {file}"
    if file and status in (401, 403, 404):
        return "no such folder, and no such repository on the Hub (for a private one, run `hf auth login`)"
    if status in (401, 403):
        return "the Hub refused; run `hf auth login` with a token that can write there"
    if status or isinstance(error, errors.HFValidationError):
        return " ".join(str(error).split())[:200]
    return "the Hub cannot be reached" + (", and the model is not in the cache" if file else "")
