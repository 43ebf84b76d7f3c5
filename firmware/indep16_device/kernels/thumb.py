"""Assembly twins of the loops in `portable`, which has their contracts. Cortex-M boards only.

Arguments arrive in r0 to r3, an array as its address. MicroPython saves r4 to r7 and lr for us.
"""

import micropython

from ..layout.memory import SORT, WIDE
from ..layout.weights import BINS, SIZE


@micropython.asm_thumb
def sort_samples(r0, r1, r2, r3):
    lsl(r0, r0, 2)  # r0: the block
    mov(r12, r2)  # r12: y
    mov(lr, r3)  # lr: crossed
    ldr(r2, [r0, 4 * SORT.keys])
    lsl(r2, r2, 2)
    add(r2, r2, r0)  # r2: walks this column's keys
    ldr(r7, [r0, 4 * SORT.count])
    add(r3, r7, 1)
    lsl(r3, r3, 2)  # r3: from this column's key to the other's
    push({r2, r3})

    label(next_column)
    push({r0, r3, r7})
    ldr(r5, [r0, 4 * SORT.x_flip])  # r5: the flip
    add(r3, r3, r2)
    mov(r6, lr)
    mul(r3, r6)  # r3: walks the other column's keys, or is 0
    mov(r6, 0)  # r6: the sum
    mov(r0, 0)  # r0: the place in time
    label(next_sample)
    ldrh(r4, [r1, 0])
    eor(r4, r5)
    add(r6, r6, r4)
    strh(r4, [r2, 2])
    cmp(r3, 0)
    beq(not_crossed)
    strh(r4, [r3, 0])
    add(r3, 4)
    b(stored)
    label(not_crossed)
    strh(r0, [r2, 0])
    label(stored)
    add(r1, 2)
    add(r2, 4)
    add(r0, 1)
    cmp(r0, r7)
    bne(next_sample)
    pop({r0, r3, r7})
    str(r6, [r0, 4 * SORT.x_sum])
    add(r0, 4)
    add(r2, 4)
    mov(r1, r12)
    neg(r3, r3)
    bmi(next_column)

    # An insertion sort. The spare word before a row is set to 0, which stops every search.
    pop({r0, r6})
    sub(r0, 4)  # r0: the spare word
    sub(r6, 4)  # r6: bytes in a row
    mov(r7, 0)
    mov(r5, 2)  # r5: rows left
    label(next_row)
    str(r7, [r0, 0])
    add(r1, r0, 4)  # r1: the last sorted key
    add(r0, r0, r6)  # r0: the row's last key
    label(next_key)
    ldr(r3, [r1, 4])  # r3: the key to insert
    mov(r2, r1)  # r2: the key before the hole
    b(look)
    label(make_room)
    str(r4, [r2, 4])
    sub(r2, 4)
    label(look)
    ldr(r4, [r2, 0])
    cmp(r4, r3)
    bhi(make_room)
    str(r3, [r2, 4])
    add(r1, 4)
    cmp(r1, r0)
    bne(next_key)
    add(r0, 4)
    sub(r5, 1)
    bne(next_row)


@micropython.asm_thumb
def product(r0, r1, r2):
    mov(r3, r2)
    lsl(r2, r1, 2)  # r2: walks a vector
    lsl(r1, r0, 2)  # r1: walks the matrix
    lsr(r7, r3, 24)  # r7: the shift
    mov(r0, 255)
    lsr(r5, r3, 8)
    and_(r5, r0)  # rows
    lsr(r6, r3, 16)
    and_(r6, r0)  # r6: vectors left
    and_(r3, r0)
    lsl(r3, r3, 2)
    mov(r12, r3)  # r12: bytes in a row
    mul(r5, r3)
    add(r5, r5, r1)
    mov(lr, r5)  # lr: the matrix's end
    mov(r0, r6)
    mul(r0, r3)
    add(r0, r0, r2)  # r0: walks the results

    label(next_vector)
    push({r1, r6})
    mov(r3, r12)
    add(r3, r3, r2)  # r3: the vector's end

    label(next_row)
    mov(r2, r12)
    sub(r2, r3, r2)
    mov(r4, 0)  # r4: the sum of both lanes

    label(next_eight)
    ldr(r5, [r1, 0])
    ldr(r6, [r2, 0])
    mul(r5, r6)
    add(r4, r4, r5)
    ldr(r5, [r1, 4])
    ldr(r6, [r2, 4])
    mul(r5, r6)
    add(r4, r4, r5)
    ldr(r5, [r1, 8])
    ldr(r6, [r2, 8])
    mul(r5, r6)
    add(r4, r4, r5)
    ldr(r5, [r1, 12])
    ldr(r6, [r2, 12])
    mul(r5, r6)
    add(r4, r4, r5)
    ldr(r5, [r1, 16])
    ldr(r6, [r2, 16])
    mul(r5, r6)
    add(r4, r4, r5)
    ldr(r5, [r1, 20])
    ldr(r6, [r2, 20])
    mul(r5, r6)
    add(r4, r4, r5)
    ldr(r5, [r1, 24])
    ldr(r6, [r2, 24])
    mul(r5, r6)
    add(r4, r4, r5)
    ldr(r5, [r1, 28])
    ldr(r6, [r2, 28])
    mul(r5, r6)
    add(r4, r4, r5)
    add(r1, 32)
    add(r2, 32)
    cmp(r2, r3)
    bne(next_eight)

    lsl(r5, r4, 16)
    asr(r5, r5, 16)  # r5: the low lane
    sub(r4, r4, r5)
    asr(r4, r4, 16)  # r4: the high lane
    cmp(r7, 0)
    beq(store)
    cmp(r4, 0)
    bpl(high_positive)
    neg(r4, r4)
    label(high_positive)
    cmp(r5, 0)
    bpl(low_positive)
    neg(r5, r5)
    label(low_positive)
    lsr(r5, r7)
    lsr(r4, r7)
    label(store)
    str(r5, [r0, 0])
    str(r4, [r0, 4])
    add(r0, 8)
    mov(r5, lr)
    cmp(r1, r5)
    bne(next_row)

    pop({r1, r6})
    sub(r6, 1)
    bne(next_vector)


@micropython.asm_thumb
def tally(r0, r1, r2, r3):
    lsl(r0, r0, 2)  # r0: the block
    lsl(r1, r1, 2)  # r1: the scores
    lsl(r2, r2, 2)
    lsl(r3, r3, 2)
    ldr(r4, [r0, 4 * SORT.keys])
    lsl(r4, r4, 2)
    add(r4, r4, r0)
    ldr(r5, [r0, 4 * SORT.count])
    lsl(r5, r5, 1)
    add(r5, r5, r4)
    push({r0, r2, r3, r4, r5})
    mov(r12, r5)  # r12: the cells' end
    mov(r2, r4)  # r2: walks the cells
    add(r3, SIZE.bins)  # r3: the bins
    add(r0, 4 * WIDE.gathered)  # r0: the gathered sums

    mov(r7, 0)  # r7: the sum of the ranks' products
    mov(r4, r0)
    add(r4, 4 * BINS)
    label(next_zero)
    sub(r4, 8)
    str(r7, [r4, 0])
    str(r7, [r4, 4])
    str(r7, [r4, 4 * BINS])
    str(r7, [r4, 4 * BINS + 4])
    cmp(r4, r0)
    bne(next_zero)

    label(next_cell)
    ldrb(r4, [r2, 0])
    ldrb(r5, [r2, 1])
    mov(r6, r4)
    mul(r6, r5)
    add(r7, r7, r6)
    mov(lr, r7)
    add(r4, r4, r3)
    ldrb(r4, [r4, 0])
    lsl(r4, r4, 2)
    add(r4, r4, r0)  # r4: the sums for x's bin
    add(r5, r5, r3)
    ldrb(r5, [r5, 0])
    lsl(r5, r5, 2)
    add(r5, r5, r1)  # r5: the scores for y's bin
    ldr(r6, [r4, 0])
    ldr(r7, [r5, 0])
    add(r6, r6, r7)
    str(r6, [r4, 0])
    ldr(r6, [r4, 4 * BINS])
    ldr(r7, [r5, 4 * BINS])
    add(r6, r6, r7)
    str(r6, [r4, 4 * BINS])
    mov(r7, lr)
    add(r2, 2)
    mov(r4, r12)
    cmp(r2, r4)
    bne(next_cell)

    pop({r0, r2, r3, r4, r5})  # r2: the table's row; r5: the cells' end
    str(r7, [r0, 4 * WIDE.rank_sum])
    push({r0})
    mov(r12, r4)  # r12: the first cell
    ldr(r0, [r3, 4 * SIZE.width])
    lsl(r0, r0, 2)
    mov(lr, r0)  # lr: bytes in a row of the table
    ldr(r0, [r3, 4 * SIZE.reach])  # r0: rows left
    mov(r7, 0)  # r7: the table's sum

    label(next_apart)
    add(r4, 2)  # r4: the first cell that is this far from another
    cmp(r4, r5)
    bcs(done)
    push({r0, r4})
    mov(r1, r12)  # r1: walks the earlier cells, and r4 the later
    label(next_pair)
    ldrb(r3, [r4, 1])
    ldrb(r6, [r1, 1])
    sub(r3, r3, r6)
    bpl(positive)
    neg(r3, r3)
    label(positive)
    lsl(r3, r3, 2)
    add(r3, r3, r2)
    ldr(r3, [r3, 0])
    add(r7, r7, r3)
    add(r1, 2)
    add(r4, 2)
    cmp(r4, r5)
    bne(next_pair)
    pop({r0, r4})
    mov(r3, lr)
    add(r2, r2, r3)
    sub(r0, 1)
    bne(next_apart)

    label(done)
    pop({r0})
    str(r7, [r0, 4 * WIDE.table_sum])
