"""`indep16 package`."""

import shlex
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from indep16.boards import packaging
from indep16.cli.output import say
from indep16.errors import InputError


def _write_all(files: dict[Path, bytes]) -> None:
    """No file is replaced until every one has been written beside its place."""
    drafts = {path: path.with_name(f".indep16-{path.name}") for path in files}
    with ExitStack() as stack:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.callback(draft.unlink, missing_ok=True)
            draft.write_bytes(files[path])
        for path, draft in drafts.items():
            draft.replace(path)


def run(options: Namespace) -> int:
    folder = options.folder.resolve()
    if folder.is_file():
        raise InputError(f"--output {options.folder} is a file, but must name a folder")
    files = {folder / path: code for path, code in packaging.package(options.architecture).items()}
    theirs = [path.name for path in files if path.exists() and not packaging.is_ours(path)]
    if theirs and not options.force:
        raise InputError(
            f"--output {options.folder} would overwrite your {' and '.join(theirs)}: "
            "choose another folder, or add --force"
        )
    try:
        _write_all(files)
    except OSError as error:
        raise InputError(f"{options.folder} could not be written: {error.strerror}") from error
    say(
        f"Wrote the firmware for {options.architecture} to {folder}. To install it, do one of:",
        f"  run `mpremote mip install {shlex.quote(str(folder / 'package.json'))}`",
        f"  with Thonny, upload {folder / 'indep16_device'} into the board's lib",
        f"  in a manifest.py, include({str(folder / 'manifest.py')!r})",
    )
    return 0
