import huggingface_hub.constants
import pytest

from inference.files import folder_of


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """A cache with the start of a download, and no network."""

    def unreachable(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub, "snapshot_download", unreachable)
    model, commit = tmp_path / "models--acme--tiny", "0" * 40
    (model / "refs").mkdir(parents=True)
    (model / "refs" / "main").write_text(commit)
    (model / "snapshots" / commit).mkdir(parents=True)
    (model / "snapshots" / commit / "config.json").touch()
    return model / "snapshots" / commit


def test_a_downloaded_model_needs_no_network(snapshot):
    (snapshot / "model.safetensors").touch()
    assert folder_of("acme/tiny") == snapshot


def test_an_interrupted_download_is_not_taken_for_a_model(snapshot):
    with pytest.raises(ConnectionError):
        folder_of("acme/tiny")
