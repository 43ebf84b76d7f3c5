"""The three hot loops in viper, for every processor.

They take word addresses, `int(pointer) >> 2`. A number is cheaper to hand over than an array, and
a word address always fits a small integer, so it never allocates.
"""

from typing import Any

import micropython

from ..layout.memory import SORT


def _comparators() -> bytes:
    """Batcher's merge exchange for 16 items: 63 pairs of places, whatever the data."""
    places: list[int] = []
    for run in (1, 2, 4, 8):
        gap = run
        while gap:
            for start in range(gap % run, 16 - gap, 2 * gap):
                for low in range(start, min(start + gap, 16 - gap)):
                    if low // (2 * run) == (low + gap) // (2 * run):
                        places += (low, low + gap)
            gap //= 2
    return bytes(places)


_COMPARATORS = _comparators()


@micropython.viper
def sort_samples(block: int, x: Any, y: Any, crossed: int):
    """Sort two columns of 16 samples into two rows of keys, and sum each column.

    A key is an unsigned word whose upper half is a sample, XORed with its column's flip. The
    lower half breaks ties: it is the other column's sample if `crossed`, else what was there.
    The block's words are the two flips, the two sums, a spare, 16 keys, a spare and 16 keys.
    """
    word = ptr32(block << 2)
    half = ptr16(word)
    place = ptr8(_COMPARATORS)
    samples = ptr16(x)
    for column in range(2):
        total = 0
        for i in range(16):
            sample = samples[i] ^ word[column]
            total += sample
            half[2 * (SORT.x_keys + 17 * column + i) + 1] = sample
            if crossed:
                half[2 * (SORT.y_keys - 17 * column + i)] = sample
        word[SORT.x_sum + column] = total
        samples = ptr16(y)
    for row in range(SORT.x_keys, SORT.WORDS, 17):
        for step in range(0, 126, 2):
            i = row + place[step]
            j = row + place[step + 1]
            low = word[i]
            high = word[j]
            if uint(high) < uint(low):
                low, high = high, low
            word[i] = low
            word[j] = high


@micropython.viper
def product(matrix: int, vectors: int, shape: int):
    """Multiply a matrix by each of some vectors, and store the moduli right after the vectors.

    The bytes of `shape`, lowest first, are the length of a row (a multiple of 8), the number of
    rows, the number of vectors, and a right shift for the results.

    One operand holds two lanes in each word, `low + (high << 16)`, so every multiplication does
    the work of two and every sum gives two results. The caller keeps each lane's sums, partial
    ones too, within 15 bits and a sign.
    """
    length = shape & 255
    count = (shape >> 16) & 255
    shift = shape >> 24
    out = ptr32((vectors + count * length) << 2)
    for column in range(count):
        row = ptr32(matrix << 2)
        for _ in range((shape >> 8) & 255):
            vector = ptr32((vectors + column * length) << 2)
            total = 0
            for _eighth in range(length >> 3):  # viper is three times as quick at a fixed index
                total += row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2]
                total += row[3] * vector[3] + row[4] * vector[4] + row[5] * vector[5]
                total += row[6] * vector[6] + row[7] * vector[7]
                row = ptr32(int(row) + 32)
                vector = ptr32(int(vector) + 32)
            high = (total + 0x8000) >> 16
            low = total - (high << 16)
            out[0] = (-low if low < 0 else low) >> shift
            out[1] = (-high if high < 0 else high) >> shift
            out = ptr32(int(out) + 8)


@micropython.viper
def table_sum(table: int, ranks: int) -> int:
    """Sum table[j - i - 1][ranks[j] - ranks[i] + 15] over all i < j, for 16 ranks.

    The table has 15 rows of 31 words. The caller keeps the sum within 30 bits and a sign.
    """
    cells = ptr32(table << 2)
    rank = ptr32(ranks << 2)
    total = 0
    for i in range(15):
        cell = 15 - rank[i]
        for j in range(i + 1, 16):
            total += cells[cell + rank[j]]
            cell += 31
    return total
