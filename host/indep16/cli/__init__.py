"""The `indep16` command. It only parses, calls and prints."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from indep16.cli.parser import build_parser
from indep16.errors import BoardError, InputError, WrongAnswerError

WRONG_ANSWER, UNUSABLE, INTERRUPTED = 1, 2, 130


def _fail(message: object, status: int) -> int:
    from indep16.cli.output import printable

    print(f"indep16: {printable(str(message))}", file=sys.stderr)
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(arguments)
    try:
        from indep16.cli import output

        output.prepare(options)
        status: int = import_module(f"indep16.cli.{options.command}").run(options)
        sys.stdout.flush()
        return status
    except WrongAnswerError as error:
        return _fail(error, WRONG_ANSWER)
    except (InputError, BoardError) as error:
        return _fail(error, UNUSABLE)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error, UNUSABLE)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
