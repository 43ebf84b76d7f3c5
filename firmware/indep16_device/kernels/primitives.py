"""The three hot loops.

They take word addresses, `int(pointer) >> 2`. A number is cheaper to hand over than an array, and
a word address always fits a small integer, so it never allocates.
"""

from typing import Any

import micropython

from ..layout.memory import SORT, WIDE
from ..layout.weights import BINS, SIZE


@micropython.viper
def sort_samples(cursor: ptr32, x: Any, y: Any, crossed: int) -> None:
    """Sort two columns of samples into two rows of keys, and sum each column.

    The first argument is the word address of a SORT block. A key is an unsigned word whose upper
    half is a sample, XORed with its column's flip. The lower half breaks ties: it is the other
    column's sample if `crossed`, else the sample's place in time.
    """
    word = ptr32(int(cursor) << 2)
    count = word[SORT.count]
    samples, partners = ptr16(x), ptr16(y)
    for column in range(2):
        start = int(word) + 4 * (word[SORT.keys] + (count + 1) * column)
        flip, partner_flip = word[SORT.x_flip + column], word[SORT.y_flip - column]
        ptr32(start - 4)[0] = total = 0  # the spare word stops every search
        for i in range(count):
            sample = samples[i] ^ flip
            total += sample
            key = ((sample ^ 0x8000) - 0x8000) << 16
            key |= partners[i] ^ partner_flip if crossed else i
            cursor = ptr32(start + 4 * i - 4)
            while uint(cursor[0]) > uint(key):
                cursor[1] = cursor[0]
                cursor = ptr32(int(cursor) - 4)
            cursor[1] = key
        word[SORT.x_sum + column] = total
        samples, partners = partners, samples


@micropython.viper
def product(matrix: int, vectors: int, shape: int) -> None:
    """Multiply a matrix by each of some vectors, and store the results right after the vectors.

    The bytes of `shape`, lowest first, are the length of a row (a multiple of 8), the number of
    rows, the number of vectors, and a right shift. With a shift, the results are moduli.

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
            if shift:
                low = (-low if low < 0 else low) >> shift
                high = (-high if high < 0 else high) >> shift
            out[0] = low
            out[1] = high
            out = ptr32(int(out) + 8)


@micropython.viper
def tally(cursor: ptr8, scores: int, table: int, size: int) -> None:
    """Sum what the criteria need over a pairing of the ranks.

    The first argument is the word address of a WIDE block. Where its keys were are `count` cells in
    x's order, each a byte of x's rank and one of y's. The sums are: of the ranks' products; for
    each of x's bins, of the two words of `scores` for y's bin; and of table[r - 1][distance in y's
    rank] over the cells that are r apart, up to the size's reach. Each stays within its lanes.
    """
    word = ptr32(int(cursor) << 2)
    start = int(word) + 4 * word[SORT.keys]
    end = start + 2 * word[SORT.count]
    bins = ptr8((size << 2) + SIZE.bins)
    for i in range(WIDE.gathered, WIDE.criteria):
        word[i] = 0
    gathered = int(word) + 4 * WIDE.gathered
    total = 0
    cursor = ptr8(start)
    while int(cursor) - end:
        total = cursor[0] * cursor[1] + total
        source = ptr32((scores + bins[cursor[1]]) << 2)
        target = ptr32(gathered + 4 * bins[cursor[0]])
        target[0] += source[0]
        target[BINS] += source[BINS]
        cursor = ptr8(int(cursor) + 2)
    word[WIDE.rank_sum] = total

    total = 0
    row = ptr32(table << 2)
    for apart in range(3, 2 * ptr32(size << 2)[SIZE.reach] + 2, 2):
        end -= 2
        cursor = ptr8(start)
        while int(cursor) < end:
            distance = cursor[apart] - cursor[1]
            total += row[-distance if distance < 0 else distance]
            cursor = ptr8(int(cursor) + 2)
        row = ptr32(int(row) + 4 * ptr32(size << 2)[SIZE.width])
    word[WIDE.table_sum] = total
