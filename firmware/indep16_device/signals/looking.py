"""One look at a pair's sums: each against all that could explain it without dependence."""

import micropython
from micropython import const

from ..kernels.integers import log, root
from ..layout.notation import inline
from ..layout.signals import ACTIVITY, BUFFER, CRITERIA, CRITERION, PLAN, SIGNALS, STREAM
from .criteria import channel_start, decoys, pair_start, spread, white_spread
from .fisher import fisher

_QUICK = const(4)  # up to this scale a criterion has decoys enough to be compared with their peak


@micropython.viper
def _ratio(total: int, noise: int) -> int:
    """In 64ths, from 0 to 100."""
    return 0 if total < 0 else 6400 if total // 100 > noise else total // ((noise >> 6) + 1)


@inline
def _unevenness(own: ptr32, at: int, total: int) -> int:
    """A sum's standard deviation, going by how its buffers' parts differ.

    A few pulses that coincide by chance make a sum from very uneven parts.
    """
    mean = (total >> 2) // own[CRITERION.buffers]
    squares = own[at] - (total >> 6) * (mean >> 4) - ((total >> 6) * (mean & 15) >> 4)
    return 60 * int(root(squares)) if squares > 0 else 0


@micropython.viper
def _smoothness(one: int, other: int, terms: int) -> int:
    """By how much two streams' smoothness widens a sum's noise, in 64ths (Bartlett's formula).

    The scores of a clean trend stay smooth, so that many terms are worth only a few.
    """
    both = 1
    for _ in range(2):
        stream = ptr32(one << 2)
        own = stream[STREAM.neighbours] // ((stream[STREAM.squares] >> 8) + 1)
        both *= own if own > 0 else 0
        one = other
    both = (both - 65536 // terms) >> 8  # less what chance gives
    both = 0 if both < 0 else 248 if both > 248 else both
    return int(root(((256 + both) << 12) // (256 - both)))


@micropython.viper
def _above_neighbours(sums: int, reach: int, tested: int, total: int) -> int:
    """A sum's modulus, less what it has in common with the other tested lags', as a trend's has."""
    own = ptr32(sums << 2)
    common = -(own[0] >> 5) - (total >> 5)  # lag 0 is on both sides
    for lag in range(tested):
        common += (own[lag] >> 5) + (own[reach + lag] >> 5)
    common = common // (tested - 1) << 4
    if total < 0:
        total, common = -total, -common
    return total - common if common > 0 else total


@inline
def _beyond_decoys(total: int, peak: int, perfect: int, noise: int) -> int:
    """How far a sum passes the best decoy, as correlations on Fisher's scale; in 64ths.

    Two leads of one steady heart agree well one beat apart, but far better at the same beat.
    `perfect` is a 64th of what a copy would give.
    """
    unit = (perfect >> 6) + 1
    margin = int(fisher(total // unit)) - (int(fisher(peak // unit)) * 34 >> 5)
    z = margin * (16 * perfect // ((noise >> 6) + 1)) >> 6
    return 6400 if z > 6400 else z


@micropython.viper
def _one_way(address: int, number: int) -> int:
    """Whether a channel has kept to one side of its running mean since its first quarter.

    It must also be 20 times as far from that mean as its residuals are large.
    """
    word = ptr32(address << 2)
    level = channel_start(number) + word[SIGNALS.plans + PLAN.streams]
    away = word[level + STREAM.centred]
    clean = int((away if away > 0 else -away) > word[level + STREAM.recent] * 5 >> 2)
    return clean & int(4 * word[level + STREAM.crossed] < word[level + STREAM.news])


@micropython.viper
def look(address: int, pair: int, x: int, y: int, floor: int) -> int:
    """Minus the log of the pair's p-value, in 256ths. Also describe its strongest criterion.

    Criteria that cannot pass `floor` are skipped, and if all are, the result is below it.
    """
    word = ptr32(address << 2)
    strongest, best_z = floor, 0
    trends = int(_one_way(address, x)) & int(_one_way(address, y))
    for number in range(CRITERIA):
        plan = ptr32((address + SIGNALS.plans + number * PLAN.WORDS) << 2)
        at = address + pair_start(word, pair) + plan[PLAN.sums]
        own, reach, scale = ptr32(at << 2), plan[PLAN.reach], plan[PLAN.scale]
        if trends and (scale > _QUICK or plan[PLAN.kind] == ACTIVITY):
            continue  # these would show only that both filters settle alike
        white = white_spread(own, spread)
        mature = own[CRITERION.terms] >= 2 * reach  # every decoy is known
        perfect = 1 << 24
        if mature:
            news, other = own[CRITERION.news], own[CRITERION.news + 1]
            perfect = (white >> 4) * int(root((news if news < other else other) << 8)) >> 6
        first = plan[PLAN.bands + 2] + 1 if white else 0
        band = noise = peak = smooth = 0
        for place in range(1, 2 * first):
            lag, side = place >> 1, 1 - (place & 1)
            band += int(lag > plan[PLAN.bands + band])
            cost = plan[PLAN.costs + band]
            signed = own[CRITERION.sums + side * reach + lag]
            total = sharp = signed if signed > 0 else -signed
            z = int(_ratio(total, white))
            if (z * z >> 5) - cost <= strongest and total >> 5 < perfect:
                continue  # no allowance can raise it
            if smooth == 0:
                noise, peak = int(decoys(at, reach, first, 0)), int(decoys(at, reach, first, 1))
                noise -= noise >> 4  # an estimate that only ever raises the noise needs some slack
                one = address + channel_start(x) + plan[PLAN.streams]
                other = address + channel_start(y) + plan[PLAN.streams + 1]
                smooth = (white >> 2) * int(_smoothness(one, other, own[CRITERION.terms])) >> 4
            if scale <= _QUICK:
                sharp = int(_above_neighbours(at + CRITERION.sums, reach, first, signed))
            if trends or (number == 0 and not mature):
                total = sharp
            squares = CRITERION.sums + 2 * reach + side * plan[PLAN.tested] + lag
            uneven = _unevenness(own, squares, signed if signed > 0 else -signed)
            uneven = uneven if uneven > smooth else smooth
            comb = peak - 3 * white - (white >> 1)  # what chance does not explain of the best decoy
            comb = comb + (comb >> 2) if comb > 0 else 0
            z = int(_ratio(total - comb, noise if noise > uneven else uneven))
            if mature and sharp > peak and smooth < 2 * white:
                if scale > BUFFER:  # a shared step is a whole part, and is evidence
                    uneven = white
                other = _beyond_decoys(sharp, peak, perfect, uneven)
                if scale <= _QUICK:  # beating so many decoys is evidence in itself
                    chance = 3 * white + (white >> 2)
                    other += int(_ratio(peak if peak < chance else chance, uneven))
                z = other if other > z else z
            if (z * z >> 5) - cost > strongest:
                strongest, best_z = (z * z >> 5) - cost, z
                word[SIGNALS.kind], word[SIGNALS.scale] = plan[PLAN.kind], scale
                word[SIGNALS.lag] = (-lag if side else lag) * scale
    # A normal tail, both sides, is at most exp(-z**2 / 2) / (1.25 * (z + 0.8 / (z + 1))).
    return strongest + int(log(best_z + 3270 // (best_z + 64))) - 1007
