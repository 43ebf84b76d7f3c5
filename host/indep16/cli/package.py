"""`indep16 package`."""

import tempfile
from argparse import Namespace
from pathlib import Path

from indep16.boards import packaging
from indep16.cli.output import say
from indep16.errors import InputError


def run(options: Namespace) -> int:
    folder, files = options.folder, packaging.package(options.architecture)
    entries, manifest = {path.split("/")[0] for path in files}, folder / "manifest.py"
    taken = sorted(name for name in entries if (folder / name).exists())
    ours = manifest.is_file() and manifest.read_bytes().startswith(packaging.MARK)
    if taken and not ours and not options.force:
        raise InputError(
            f"--output {folder} has a {taken[0]} that is not an earlier output of this kind: "
            "choose another folder, or add --force"
        )
    folder.mkdir(parents=True, exist_ok=True)
    # Whole folders are exchanged, so that no module for another processor stays behind.
    with tempfile.TemporaryDirectory(prefix=".indep16-", dir=folder) as draft:
        for path, content in files.items():
            Path(draft, path).parent.mkdir(parents=True, exist_ok=True)
            Path(draft, path).write_bytes(content)
        for name in entries:
            if name in taken:
                (folder / name).rename(Path(draft, f"old {name}"))
            Path(draft, name).rename(folder / name)
    say(
        f"Wrote the firmware for {options.architecture} to {folder}. To install it, do one of:",
        f"  run `mpremote mip install {folder / 'package.json'}`",
        f"  with Thonny, upload {folder / 'indep16_device'} into the board's lib",
        f"  in a manifest.py, include({str(manifest.resolve())!r})",
    )
    return 0
