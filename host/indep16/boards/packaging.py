"""The built firmware as a folder: for mip, for copying by hand, and for freezing."""

import json
import re
from pathlib import Path

from indep16.boards import compiling
from indep16.model.sources import PACKAGE
from indep16_device import __version__

_FROZEN = "indep16_frozen"
_MANIFEST = f'# Include this in your own manifest.py.\nfreeze_mpy("{_FROZEN}")\n'.encode()
_NETWORK_IN_FLASH = """from io import BytesIO
def open(name, mode):
    return BytesIO({!r})
"""
_ARM_HEADER, _THUMB_HEADER = b"M\6\x0f", b"M\6\x13"


def _frozen(files: dict[str, bytes], architecture: str) -> dict[str, bytes]:
    """Only modules can be frozen, so the network becomes one.

    Code for a Cortex-M0 loads its constants from whole words, but the freezer puts it on any even
    address, where it reads wrong ones. Code that is labelled as ARM's is put on a whole word.
    """
    modules = {
        path: _ARM_HEADER + code[3:] if code.startswith(_THUMB_HEADER) else code
        for path, code in files.items()
        if path.endswith(".mpy")
    }
    source = _NETWORK_IN_FLASH.format(files[f"{PACKAGE}/wide.net"])
    name = f"{PACKAGE}/frozen_network"
    return modules | {f"{name}.mpy": compiling.compile_text(source, f"{name}.py", architecture)}


def is_ours(file: Path) -> bool:
    """Whether a file in the place of one of the folder's is an earlier one, and unedited."""
    if file.name == "package.json":
        index = rf'{{"version": "[^"]*", "urls": \[(\[("{PACKAGE}/[^"]*"(, )?)+\](, )?)+\]}}'
        return bool(re.fullmatch(index.encode(), file.read_bytes()))
    return file.name != "manifest.py" or file.read_bytes() == _MANIFEST


def package(architecture: str) -> dict[str, bytes]:
    """The folder's files, by their paths within it."""
    files = {
        path.removeprefix("lib/"): content
        for path, content in compiling.build(architecture).items()
    }
    index = {"version": __version__, "urls": [[path, path] for path in files]}
    return {
        **files,
        **{f"{_FROZEN}/{path}": code for path, code in _frozen(files, architecture).items()},
        "package.json": json.dumps(index).encode(),
        "manifest.py": _MANIFEST,
    }
