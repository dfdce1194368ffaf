"""A running potts program, and the calls on it. core/bridge is the other side, and describes the format."""

import collections
import contextlib
import io
import itertools
import json
import os
import queue
import struct
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import Any, cast

import potts_programs

from ._errors import HostError, from_host
from ._memory import Json, Parcel, SharedFile

Progress = Callable[[str, int, int], object]

_TICKET = struct.Struct("<5q")
_LOOK_UP_EVERY = 0.1  # seconds. On Windows, and in some kernels for notebooks, Ctrl-C does not end a wait
_PATIENCE = 5  # seconds for a closed host to end by itself
_LAST_WORDS = 2000  # bytes of its output


class Host:
    """A potts program. It can be called from any number of threads at once."""

    def __init__(self, flags: list[str]) -> None:
        self.ended: str | None = None  # the reason
        self.dropped_models: collections.deque[int] = collections.deque()  # added to by the collector, so no lock
        self._waiting: dict[int, queue.SimpleQueue[Json]] = {}
        self._numbers = itertools.count(1)
        self._memory = SharedFile()
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._process = _start(flags, self._memory.file.fileno(), self._log.fileno())
        self._tickets = cast(io.FileIO, self._process.stdin)
        self._replies = cast(io.FileIO, self._process.stdout)
        # KeyboardInterrupt is raised in the main thread alone, so it never costs this one half a reply.
        self._reader = threading.Thread(target=self._read, name="potts", daemon=True)
        self._reader.start()

    def call(self, request: Json, parcel: Parcel, progress: Progress | None = None) -> Any:
        """Returns the host's answer, with the parcel's rooms filled. Any exception meanwhile cancels the call."""
        with contextlib.suppress(IndexError):  # another thread has taken the last
            while self.dropped_models:
                request.setdefault("Forget", []).append(self.dropped_models.popleft())
        text = json.dumps(request).encode()
        start, end = parcel.size, parcel.size + len(text)
        number, region = next(self._numbers), self._memory.take(end)
        replies = self._waiting[number] = queue.SimpleQueue()
        try:
            parcel.pack(region)
            region.memory[start:end] = text
            self._send(number, region.offset, len(region.memory), start, end)
            reply = self._wait(replies, progress)
        except BaseException:
            self._send(number, 0, 0, 0, 0)
            region.discard()  # the host may yet write to it, so it is never used again
            raise
        finally:
            del self._waiting[number]
        if "error" not in reply:
            parcel.unpack(region)
        self._memory.give_back(region)
        if "error" in reply:
            raise from_host(reply["kind"], reply["error"])
        return reply.get("answer")

    def close(self) -> None:
        """Ends the program, and waits until it has gone."""
        self.ended = self.ended or "potts was closed during the call"
        self._tickets.close()
        self._reader.join(_PATIENCE)
        if self._reader.is_alive():
            self._process.kill()
            self._reader.join()
        self._close_files()

    def disown(self) -> None:
        """Lets go of the parent's host in a forked child, whose copy of the lifeline would keep it running."""
        self.ended = "the process was forked during the call"
        self._tickets.close()
        self._close_files()
        self._process.poll()  # it finds that this is no child of ours, and so will not warn of it

    def _close_files(self) -> None:
        for file in self._replies, self._log, self._memory.file:
            file.close()

    def _send(self, *ticket: int) -> None:
        with contextlib.suppress(OSError, ValueError):  # the host has ended, and the reader will say why
            self._tickets.write(_TICKET.pack(*ticket))

    def _wait(self, replies: queue.SimpleQueue[Json], progress: Progress | None) -> Json:
        while self.ended is None or not replies.empty():
            try:
                reply = replies.get(timeout=_LOOK_UP_EVERY)
            except queue.Empty:
                continue
            step = reply.get("progress")
            if step is None:
                return reply
            if progress is not None:
                progress(step["task"], step["done"], step["total"])
        raise HostError(self.ended)

    def _read(self) -> None:
        lines = bytearray()
        try:
            while chunk := self._replies.read(1 << 16):
                lines += chunk
                if chunk.endswith(b"\n"):
                    for line in lines.splitlines():
                        reply = json.loads(line)
                        replies = self._waiting.get(reply["id"])
                        if replies is not None:
                            replies.put(reply)
                    lines.clear()
        finally:
            self._tickets.close()
            status = self._process.wait()
            self._log.seek(0)
            output = self._log.read()[:_LAST_WORDS].decode(errors="replace").split("\nRun 'potts bridge")[0].strip()
            self.ended = self.ended or f"the potts program ended with status {status}" + (output and f":\n{output}")


def _start(flags: list[str], memory: int, log: int) -> subprocess.Popen[bytes]:
    """Starts the program out of reach of Ctrl-C, which is to end one call and not the host."""
    options: dict[str, Any]
    if sys.platform == "win32":
        import msvcrt

        memory = msvcrt.get_osfhandle(memory)
        os.set_handle_inheritable(memory, True)
        options = {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [memory]}),
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW,
        }
    else:
        options = {"pass_fds": [memory], "start_new_session": True}
    program = os.environ.get("POTTS_PROGRAM") or potts_programs.POTTS
    try:
        return subprocess.Popen(
            [program, "bridge", str(memory), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            bufsize=0,
            env=potts_programs.environment(),
            **options,
        )
    except OSError as error:
        remedy = "install the package with pip, or name a potts program in POTTS_PROGRAM"
        raise HostError(f"cannot run {program} ({error.strerror}); {remedy}") from None
