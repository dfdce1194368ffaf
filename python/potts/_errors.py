"""The exceptions and warnings."""

import re
import warnings
from collections.abc import Iterable


class Error(Exception):
    """The base of the package's exceptions."""


class InputError(Error, ValueError):
    """An array, a file, a pipeline or an option cannot be used. The message says why."""


class MissingFileError(Error, FileNotFoundError):
    """A file is not there."""


class BudgetError(Error, MemoryError):
    """The work would not keep to the memory budget. The message says what it needs."""


class HostError(Error, RuntimeError):
    """The potts program or a plugin could not start, or ended. The next call starts another."""


class DataWarning(UserWarning):
    """Something about the data may make the result worse."""


_BY_KIND = {"input": InputError, "missing": MissingFileError, "budget": BudgetError, "host": HostError}

# The host's messages name the command line's flags.
_FLAGS = {
    r"--memory (\d+MB)": r'potts.configure(memory="\1")',
    r"--plugins\b": "potts.configure(plugins=...)",
    r"--(data|out|split)\b": r"\1=",
    r"--(set|solver)\b": r"\1",
    r"use --dense": "use potts.dense_crf",
}


def _in_python(message: str) -> str:
    for flag, argument in _FLAGS.items():
        message = re.sub(flag, argument, message)
    return message


def from_host(kind: str, message: str) -> Error:
    return _BY_KIND[kind](_in_python(message))


def warn(notes: Iterable[str], stacklevel: int = 2) -> None:
    """Warns in the name of the user's line, which is stacklevel calls above this one."""
    for note in notes:
        warnings.warn(_in_python(note.removeprefix("warning: ")), DataWarning, stacklevel=stacklevel + 1)
