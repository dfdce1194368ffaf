"""The process's one host, and its settings."""

import atexit
import contextlib
import os
import sys
import threading
from collections.abc import Iterable
from typing import Any

from ._host import Host, Progress
from ._memory import Json, Parcel
from ._progress import StatusLine

Path = str | os.PathLike[str]

_lock = threading.RLock()
_host: Host | None = None
_flags: dict[str, list[str]] = {}
_progress: Progress | bool | None = None  # None: where someone can see it


def configure(
    *,
    threads: int | None = None,
    memory: int | str | None = None,
    plugins: Path | Iterable[Path] | None = None,
    cache: bool | None = None,
    progress: Progress | bool | None = None,
) -> None:
    """Changes the settings that are given, for all later calls. Only `plugins` can change a result.

    Args:
        threads: How many processors to use. At first, all.
        memory: The budget, in bytes or as text such as "8GB". At first 3 GiB. Your own arrays do not count.
        plugins: Folders of further potts-plugin-* programs.
        cache: Whether training keeps its results on disk for the next time, as it does at first.
        progress: Whether to show progress on standard error, or a function to call with (task, done, total).
            At first it is shown in terminals and notebooks.

    Raises:
        HostError: A setting is wrong. The earlier ones then stay.
    """
    global _flags, _host, _progress
    flags = dict(_flags)
    if threads is not None:
        flags["threads"] = [str(threads)]
    if memory is not None:
        flags["memory"] = [memory if isinstance(memory, str) else str(int(memory))]
    if plugins is not None:
        folders = [plugins] if isinstance(plugins, str | os.PathLike) else plugins
        flags["plugins"] = [os.path.abspath(folder) for folder in folders]
    if cache is not None:
        flags["no-cache"] = [] if cache else ["true"]
    with _lock:
        if flags != _flags:
            checked = _start(flags)
            try:
                checked.call({"Check": True}, Parcel())
            except BaseException:
                checked.close()
                raise
            close()
            _host, _flags = checked, flags
        if progress is not None:
            _progress = progress


def close() -> None:
    """Ends the potts program and frees its memory. Models stay usable, and the next call starts it again.

    Calls that other threads have running raise `HostError`.
    """
    global _host
    with _lock:
        closing, _host = _host, None
    if closing is not None:
        closing.close()


def host() -> Host:
    """The running host, which is started if there is none."""
    global _host
    with _lock:
        if _host is None or _host.ended is not None:
            close()
            _host = _start(_flags)
        return _host


def call(on: Host, name: str, arguments: Json, parcel: Parcel | None = None) -> Any:
    """Makes a call that may name files, or take long."""
    request: Json = {name: arguments}
    with contextlib.suppress(FileNotFoundError):  # a folder that has been removed holds nothing to name
        request["Folder"] = os.getcwd()
    shown = _progress
    if shown is None:
        shown = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if shown is True:
        with contextlib.closing(StatusLine()) as line:
            return on.call(request, parcel or Parcel(), line.show)
    return on.call(request, parcel or Parcel(), shown or None)


def _start(flags: dict[str, list[str]]) -> Host:
    return Host([f"--{flag}={value}" for flag, values in flags.items() for value in values])


def _after_fork_in_child() -> None:
    global _host
    inherited, _host = _host, None
    _lock.release()
    if inherited is not None:
        inherited.disown()


atexit.register(close)
if sys.platform != "win32":
    # With the lock held, no host is half started.
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_after_fork_in_child)
