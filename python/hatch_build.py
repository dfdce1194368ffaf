"""Builds the Go programs into the wheel. GOOS and GOARCH choose its platform."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The programs link no C library. Go itself needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux2014_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux2014_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}
STAMP = "github.com/potts/potts/internal/version.stamp"


class Programs(BuildHookInterface):  # type: ignore[misc, type-arg, unused-ignore]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        source = Path(self.root).parent
        if not (source / "go.mod").exists() or not shutil.which("go"):
            raise RuntimeError("building potts needs its whole clone, and Go 1.26 or later from https://go.dev/dl")
        platform = "/".join(subprocess.check_output(["go", "env", "GOOS", "GOARCH"], text=True).split())
        if platform not in PLATFORMS:
            raise RuntimeError(f"potts does not build for {platform}, only for {', '.join(PLATFORMS)}")
        build_data.update(tag=f"py3-none-{PLATFORMS[platform]}", pure_python=False)

        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.root, "potts_programs") if version == "editable" else Path(self.scratch.name)
        programs = ["./cmd/potts", *(f"./cmd/{path.name}" for path in source.glob("cmd/potts-plugin-*"))]
        flags = f"-s -w -X {STAMP}={os.environ.get('POTTS_VERSION', '')}"
        build = ["go", "build", "-trimpath", "-ldflags", flags, "-o", f"{folder}{os.sep}", *programs]
        subprocess.run(build, cwd=source, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
        for program in Path(self.scratch.name).iterdir():
            build_data["force_include"][str(program)] = f"potts_programs/{program.name}"
        build_data["extra_metadata"][str(source / "LICENSE")] = "LICENSE"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
