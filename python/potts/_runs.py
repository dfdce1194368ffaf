"""Runs and experiments, which score pipelines on files."""

import os
from collections.abc import Mapping
from typing import Any

from . import _session
from ._errors import InputError, warn
from ._memory import Json
from ._pipeline import Pipeline, choose
from ._session import Path


def run(
    pipeline: Pipeline = "default",
    data: Path | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    split: str | None = None,
    out: Path | None = None,
) -> dict[str, Any]:
    """Trains a pipeline, scores it, and writes the model and a report to a folder, as `potts run` does.

    Args:
        pipeline: A shipped pipeline's name, a YAML file, or a dictionary of the same form.
        data: A folder or a dataset file. By default it is the pipeline's, and else synthetic scenes.
        set: Changes to the pipeline, as by the flag --set.
        split: The images to score; by default "test".
        out: A new or empty folder; by default a new one below ./runs.

    Returns:
        The content of metrics.json, such as "mean_iou", and the run's "folder".
    """
    answer = _call("Run", choose(pipeline, set), data, split, out)
    return {**answer["metrics"], "folder": answer["folder"]}


def experiment(
    table: Pipeline,
    data: Path | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    split: str | None = None,
    out: Path | None = None,
) -> list[dict[str, Any]]:
    """Runs an experiment, and returns the rows of its table, for `pandas.DataFrame`.

    The table is a shipped experiment's name, a YAML file, or a dictionary of the same form. The other
    arguments are those of `run`.

    Warns:
        DataWarning: A run failed. The others go on, and the rows have their figures.
    """
    return list(_call("Experiment", choose(table, set, "experiment"), data, split, out)["rows"])


def _call(name: str, pipeline: Json, data: Path | None, split: str | None, out: Path | None) -> Any:
    if data == "":  # as from a variable that is not set. It must not fall back on other data
        raise InputError('data is empty; name a dataset file, a folder or "synthetic"')
    arguments = {"Pipeline": pipeline, "Data": os.fspath(data or ""), "Split": split or "", "Out": os.fspath(out or "")}
    answer = _session.call(_session.host(), name, arguments)
    warn(answer.get("notes", ()), stacklevel=3)
    return answer
