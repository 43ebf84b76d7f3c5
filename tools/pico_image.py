"""Gets MicroPython for the emulated Pico: the official image, else a build of Debian's sources.

The build needs Debian, and the packages in BUILD_PACKAGES.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from indep16.boards import emulator, uf2
from indep16.errors import BoardError

BUILD_PACKAGES = (
    "gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib cmake g++ dpkg-dev"
)
_SUITE = "trixie"  # the first Debian with all three source packages


def _run(*command: str | Path, folder: Path) -> str:
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def _edit(path: Path, pattern: str, replacement: str) -> None:
    path.write_text(re.sub(pattern, replacement, path.read_text()))


def _fetch_sources(work: Path) -> None:
    """Unpack the source packages, with apt's state kept apart from the system's."""
    mirrors = _run(
        "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian", folder=work
    )
    if not mirrors:
        raise OSError("apt knows no Debian mirror: run `apt-get update`")
    (work / "sources.list").write_text(f"deb-src {min(mirrors.split())} {_SUITE} main\n")
    for folder in ("lists/partial", "cache/archives/partial", "empty"):
        (work / folder).mkdir(parents=True)
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "empty"}
    places |= {"State::Lists": "lists", "Cache": "cache"}
    apt = ["apt-get", *(f"-oDir::{key}={work / name}" for key, name in places.items())]
    _run(*apt, "update", folder=work)
    _run(*apt, "source", "micropython", "pico-sdk", "tinyusb", folder=work)


def build(work: Path, manifest: Path | None = None) -> bytes:
    """A UF2, with the modules of `manifest` frozen in too."""
    _fetch_sources(work)
    (tree,) = work.glob("micropython-*/")
    for library in ("pico-sdk", "tinyusb"):
        shutil.rmtree(tree / "lib" / library, ignore_errors=True)
        next(work.glob(f"{library}-*/")).rename(tree / "lib" / library)

    # Debian leaves out mbedtls and micropython-lib. Neither touches the VM or its emitters.
    port = tree / "ports/rp2"
    (tree / "lib/micropython-lib").mkdir(exist_ok=True)
    (tree / "lib/micropython-lib/README.md").touch()
    _edit(port / "CMakeLists.txt", r"(?im)^.*mbedtls.*$", "")
    _edit(port / "mpconfigport.h", r"(SSL_MBEDTLS|HASHLIB_SHA1|CRYPTOLIB)( +)\(1\)", r"\1\2(0)")
    _edit(port / "boards/manifest.py", r"(?m)^require\(.*$", "")

    if manifest:
        _edit(port / "boards/manifest.py", r"\Z", f"include({str(manifest)!r})\n")

    jobs = f"-j{os.cpu_count()}"
    _run("make", jobs, folder=tree / "mpy-cross")
    _run("cmake", "-Bbuild", "-DMICROPY_BOARD=RPI_PICO", "-DPICO_NO_PICOTOOL=1", folder=port)
    _run("cmake", "--build", "build", jobs, folder=port)
    return uf2.from_binary((port / "build/firmware.bin").read_bytes())


def main() -> None:
    try:
        print(f"The emulated Pico runs {emulator.base_image()}")
        return
    except BoardError as error:
        if os.environ.get("INDEP16_UF2"):
            sys.exit(str(error))
    print("The official image is out of reach: building one from Debian's sources", flush=True)
    if not all(map(shutil.which, ("apt-get", "arm-none-eabi-g++", "cmake", "dpkg-source"))):
        sys.exit(f"The build needs Debian, with: apt-get install {BUILD_PACKAGES}")
    try:
        with tempfile.TemporaryDirectory() as folder:
            image = build(Path(folder))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error}\n{error.stderr[-2000:]}")
    emulator.BUILT_IMAGE.parent.mkdir(parents=True, exist_ok=True)
    emulator.BUILT_IMAGE.write_bytes(image)
    print(f"The emulated Pico runs {emulator.BUILT_IMAGE}")


if __name__ == "__main__":
    main()
