"""Publishing a model on the Hugging Face Hub."""

from huggingface_hub import HfApi

from score2lead.errors import ModelError, OptionError
from score2lead.model.find import REPOSITORY, find_model
from score2lead.model.folder import CARD, CONFIG
from score2lead.model.hub import cause_of, quieten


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
    quieten()
    api, step = HfApi(), f"cannot publish to {repository}"
    try:
        address = api.create_repo(repository, private=private, exist_ok=True)
        is_private = api.model_info(repository).private  # creating leaves an existing repository as it is
        if private and not is_private:
            raise ModelError(f"{repository} already exists and is public; add --public to publish there")
        files = [CONFIG, CARD, *folder.config["files"]]
        api.upload_folder(repo_id=repository, folder_path=folder.locate(CONFIG).parent, allow_patterns=files)
        if is_private and not private:
            step = f"uploaded to {repository}, but cannot make it public"
            api.update_repo_settings(repository, private=False)
    except ModelError:
        raise
    except Exception as error:  # the client's transport errors share no narrower base
        raise ModelError(f"{step}: {cause_of(error)}") from error
    return str(address)
