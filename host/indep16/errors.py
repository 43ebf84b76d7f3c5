"""The failures that the command line reports in one line, without a traceback."""


class InputError(ValueError):
    """A file, an array or an option cannot be used. The message names the cause."""


class BoardError(RuntimeError):
    """A board cannot be reached or used. The message names the cure."""


class WrongAnswerError(BoardError):
    """A board answered, but wrongly."""
