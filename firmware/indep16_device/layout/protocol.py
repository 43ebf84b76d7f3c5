"""The serial protocol's numbers. docs/formats.md describes it."""

VERSION = 1
END = 0x7E
TRAILER = 5
HEADER = 4  # the command, its flags and a 16-bit sequence number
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
REFUSED = 255  # in a reply, with the reason as text

# Flags.
PAPER = 1
WIDE = 2
IN_ORDER = 4
X_SIGNED = 8
Y_SIGNED = 16
REPLAY = 32

# What follows the header, for `struct`.
GREETING = "<BBBxI"  # protocol, window, self-test passed, network digest; then the board's name
SCREEN_SETTINGS = "<4I"  # features, buffers, alpha, seed
STEP_RESULT = "<II"  # more to do, pairs withheld so far; then p-values
PAIR = "<HHIIhBH"  # the fields of screen.Pair
MONITOR_SETTINGS = "<8I"  # x pin, y pin, rate, seconds, false alarm, miss, weakest, seed
MONITOR_STATE = "<8i"  # state, buffers, withheld, two sums, three bounds; then x and y

# What SCREEN_READ can list.
KEEP = 0
LEAST_DEPENDENT = 1
GROUPS = 2
