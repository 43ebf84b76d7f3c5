"""The built firmware as a folder: for mip, for copying by hand, and for freezing."""

import json

from indep16.boards import compiling
from indep16.model.sources import PACKAGE
from indep16_device import __version__

MARK = b"# Written by `indep16 package`."
_MANIFEST = MARK + b' Include it in your own manifest.py.\nfreeze_mpy("frozen")\n'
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


def package(architecture: str) -> dict[str, bytes]:
    """The folder's files, by their paths within it."""
    files = {
        path.removeprefix("lib/"): content
        for path, content in compiling.build(architecture).items()
    }
    index = {"version": __version__, "urls": [[path, path] for path in files]}
    return {
        **files,
        **{f"frozen/{path}": code for path, code in _frozen(files, architecture).items()},
        "package.json": json.dumps(index, indent=1).encode(),
        "manifest.py": _MANIFEST,
    }
