"""Pipelines and options, as the host reads them."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._memory import Json
from ._session import Path

Pipeline = Path | Mapping[str, Any]


def as_yaml(value: Any) -> str:
    """Text is YAML already, as on the command line. Any other value becomes JSON, which is YAML too."""
    return value if isinstance(value, str) else json.dumps(value, default=_plain, ensure_ascii=False)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"an option cannot be a {type(value).__name__}")


def choose(pipeline: Pipeline, changes: Mapping[str, Any] | None, unnamed: str = "pipeline") -> Json:
    sets = [f"{path}={as_yaml(value)}" for path, value in (changes or {}).items()]
    if isinstance(pipeline, Mapping):
        return {"Name": unnamed, "Text": as_yaml(pipeline), "Sets": sets}
    return {"Name": os.fspath(pipeline), "Sets": sets}
