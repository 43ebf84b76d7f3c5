"""Assembly twins of the loops in `portable`, which has their contracts. Cortex-M boards only.

Arguments arrive in r0 to r3, an array as its address. MicroPython saves r4 to r7 and lr for us.
"""

import micropython


@micropython.asm_thumb
def sort_samples(r0, r1, r2, r3):
    lsl(r0, r0, 2)  # r0: the block
    mov(r12, r2)  # r12: y
    mov(lr, r3)  # lr: crossed
    mov(r2, r0)
    add(r2, 20)  # r2: walks this column's keys
    mov(r3, 68)  # r3: from this column's key to the other's

    label(next_column)
    push({r0, r3})
    mov(r4, lr)
    cmp(r4, 0)
    bne(keep_target)
    mov(r3, 2)  # not crossed: the second store repeats the first
    label(keep_target)
    add(r3, r3, r2)
    ldr(r5, [r0, 0])  # r5: the flip
    mov(r6, 0)  # r6: the sum
    mov(r7, 16)
    label(next_sample)
    ldrh(r4, [r1, 0])
    eor(r4, r5)
    add(r6, r6, r4)
    strh(r4, [r2, 2])
    strh(r4, [r3, 0])
    add(r1, 2)
    add(r2, 4)
    add(r3, 4)
    sub(r7, 1)
    bne(next_sample)
    pop({r0, r3})
    str(r6, [r0, 8])
    add(r0, 4)
    add(r2, 4)
    mov(r1, r12)
    neg(r3, r3)
    bmi(next_column)

    # An insertion sort. The spare word before a row is set to 0, which stops every search.
    add(r0, 8)  # r0: the spare word
    mov(r5, 2)  # r5: rows left
    label(next_row)
    str(r7, [r0, 0])
    add(r1, r0, 4)  # r1: the last sorted key
    add(r0, 64)  # r0: the row's last key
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
    bpl(high_positive)
    neg(r4, r4)
    label(high_positive)
    cmp(r5, 0)
    bpl(low_positive)
    neg(r5, r5)
    label(low_positive)
    lsr(r5, r7)
    lsr(r4, r7)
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
def table_sum(r0, r1):
    lsl(r2, r1, 2)  # r2: rank i
    add(r0, 15)
    lsl(r1, r0, 2)  # r1: the middle of the table's first row
    mov(r7, r2)
    add(r7, 60)  # r7: the last rank
    mov(r0, 0)  # r0: the sum

    label(next_i)
    ldr(r3, [r2, 0])
    lsl(r3, r3, 2)
    sub(r3, r1, r3)  # r3: this row's cell for a rank of 0
    mov(r4, r2)  # r4: the rank before j

    label(next_j)
    ldr(r5, [r4, 4])
    lsl(r5, r5, 2)
    add(r5, r5, r3)
    ldr(r5, [r5, 0])
    add(r0, r0, r5)
    add(r3, 124)
    add(r4, 4)
    cmp(r4, r7)
    bne(next_j)

    add(r2, 4)
    cmp(r2, r7)
    bne(next_i)
