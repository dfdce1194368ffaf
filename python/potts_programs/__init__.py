"""The potts program and its plugins, which building the wheel puts into this folder.

It is a package of its own so that the potts command starts without importing NumPy.
"""

import os
import sys

POTTS = os.path.join(os.path.dirname(os.path.abspath(__file__)), "potts.exe" if sys.platform == "win32" else "potts")


def environment() -> dict[str, str]:
    """The program's environment, in which plugins written in Python find this interpreter, activated or not."""
    folders = [os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)]
    return {**os.environ, "PATH": os.pathsep.join(filter(None, folders))}


def main() -> None:
    """The potts command."""
    if sys.platform == "win32":  # which cannot replace a process
        import signal
        import subprocess

        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the program gets Ctrl-C too, and ends by itself
        sys.exit(subprocess.call([POTTS, *sys.argv[1:]], env=environment()))
    else:
        os.execve(POTTS, [POTTS, *sys.argv[1:]], environment())
