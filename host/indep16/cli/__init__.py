"""The `indep16` command. It only parses, calls and prints."""

import os
import signal
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module

from indep16.cli.parser import build_parser
from indep16.errors import BoardError, InputError, WrongAnswerError

WRONG_ANSWER, UNUSABLE, INTERRUPTED = 1, 2, 130


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _fail(message: object, status: int) -> int:
    print(f"indep16: {printable(str(message))}", file=sys.stderr)
    return status


def _run(arguments: Sequence[str] | None) -> int:
    options = build_parser().parse_args(arguments)
    from indep16.cli import output

    output.prepare(options)
    status: int = import_module(f"indep16.cli.{options.command}").run(options)
    sys.stdout.flush()
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    interrupts = []

    def interrupt(*_: object) -> None:
        interrupts.append(True)  # a library that is being imported may raise another error for it
        raise KeyboardInterrupt

    users_handler = signal.signal(signal.SIGINT, interrupt)
    try:
        return _run(arguments)
    except WrongAnswerError as error:
        return _fail(error, WRONG_ANSWER)
    except (InputError, BoardError) as error:
        return _fail(error, UNUSABLE)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error, UNUSABLE)
    except MemoryError:
        return _fail("this computer ran out of memory: use fewer rows or columns", UNUSABLE)
    except (KeyboardInterrupt, Exception) as error:
        if interrupts or isinstance(error, KeyboardInterrupt):
            return _fail("interrupted", INTERRUPTED)
        traceback.print_exc()  # a fault of ours, which is still no wrong answer from a board
        return UNUSABLE
    finally:
        signal.signal(signal.SIGINT, users_handler)
