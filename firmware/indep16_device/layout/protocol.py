"""The serial protocol's numbers and frames. docs/formats.md describes it."""

from .notation import Block, i32, u8, u16

VERSION = 2
END = 0x7E
TRAILER = 5
REQUEST = 80  # every request has this body, so that one blocking read takes it
LARGEST_REPLY = 120  # 123 masked bytes rule out 246 keys at most, and END and Ctrl-C two

HELLO = 1
CHECK = 2
SCREEN_BEGIN = 3
SCREEN_ADD = 4
SCREEN_STEP = 5
SCREEN_READ = 6
SCREEN_PAIR = 7
SCREEN_FINDINGS = 8
MONITOR_BEGIN = 9
MONITOR_STEP = 10
SCREEN_TELL = 11
CHECK_PART = 12
SELF_TEST = 13
REFUSED = 255  # in a reply, with the reason as text

# Flags.
PAPER = 1
WIDE = 2
IN_ORDER = 4
X_SIGNED = 8
Y_SIGNED = 16
REPLAY = 32

RESULT_WORDS, COPIES, REPEATS = range(3)  # what SCREEN_READ can list
LONG_PART, WATCH_PART = 1, 2  # what SELF_TEST can run, given in its flags
OMIT, PREFER, DEMOTE = range(3)  # what SCREEN_TELL can say


class HEAD(Block):
    command = u8()
    flags = u8()
    sequence = u16()


HEADER = HEAD.BYTES


class CHECKING(HEAD):
    alpha = i32()
    seed = i32()
    number = i32()
    x = u16(16)
    y = u16(16)


class PAPER_REPLY(Block):
    code = u16()
    outcome = u16()
    functionals = i32(3)


class WIDE_REPLY(Block):
    score = u16()
    outcome = u16()
    pvalue = i32()


# The rest follow the header, and are packed by `struct`.
class GREETING(Block):
    """The board's name follows."""

    protocol = u8()
    window = u8()
    self_test_passed = u8()
    network_digest = i32()
    release = u8(3)


class PART(Block):
    """Some of x's samples and then y's. The last part gets an ANSWER."""

    alpha = i32()
    seed = i32()
    number = i32()
    count = u16()
    start = u16()
    samples = u16(30)


class SCREEN_SETTINGS(Block):
    features = i32()
    examples = i32()
    alpha = i32()
    seed = i32()
    max_correlation = i32()  # 0 for none


class SAMPLES(Block):
    count = u16()
    samples = u16(37)


class TELLING(Block):
    what = u16()
    count = u16()
    arguments = i32(9, 2)


class READING(Block):
    what = i32()
    start = i32()


class STEP_RESULT(Block):
    """The step's p-values follow, and then its correlations in 16 bits."""

    more = i32()
    withheld = i32()


class MONITOR_SETTINGS(Block):
    """The pins follow as text, with commas between."""

    channels = i32()
    rate = i32()
    seconds = i32()
    false_alarm = i32()
    miss = i32()
    weakest = i32()
    seed = i32()


class MONITOR_STATE(Block):
    state = i32()
    faulty_channel = i32()
    buffers = i32()
    evidence = i32(4)


# MONITOR_STEP's first byte. PUT and GET move one channel's buffer; the second byte says whose.
GO, PUT, GET, FOUND_PAIRS = range(4)
