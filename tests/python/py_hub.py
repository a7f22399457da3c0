"""Pretrained models, from the Hugging Face cache."""

import functools
from pathlib import Path

import pytest

FILES = ["*.json", "*.jinja", "model.safetensors", "onnx/model.onnx", "onnx/model_quantized.onnx"]


@functools.cache
def hub_folder(name):
    """The model's folder. What the cache lacks is downloaded, or else the test is skipped."""
    import httpx
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    wanted = FILES if name.startswith("Xenova/") else FILES[:3]
    try:
        return Path(snapshot_download(name, allow_patterns=wanted))
    except (HfHubHTTPError, LocalEntryNotFoundError, httpx.TransportError) as error:
        pytest.skip(f"{name} could not be downloaded: {error}")
