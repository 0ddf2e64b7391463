"""Vector arithmetic and whole-record operations for kernels, which Numba lacks.

A `Lanes` value is 32 floats held in registers, with +, - and * as in NumPy. LLVM lowers it to
whichever vector instructions the processor has: AVX on x86-64, and NEON on Arm. Every function also
works in plain Python.

A loop with five running sums of that width would overflow the registers of any processor but those
with AVX-512. So such loops take a `Strip` of the lanes at a time, which changes no result.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

from monopoly_marl.engine.layout import Array

LANES = 32
FOLDED = LANES // 2
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_HAS_AVX512 = "+avx512f" in _FEATURES or config.CPU_NAME == "x86-64-v4"
STRIP = LANES if _HAS_AVX512 else LANES // 2
Lanes = Array
Strip = Array
_MIXER = 0x2545F4914F6CDD1D  # an odd number with well-spread bits


def spread(number: float) -> Lanes:
    """Return a vector with one number in every lane."""
    return np.full(LANES, number, np.float32)


def load(row: Array) -> Lanes:
    """Read a vector from the start of a float32 array, and on past its end if need be."""
    return _from(row, LANES).copy()


def load_strip(row: Array) -> Strip:
    """Read the first `STRIP` lanes of what `load` would. Strips go wherever whole vectors do."""
    return _from(row, STRIP).copy()


def zero_strip() -> Strip:
    return np.zeros(STRIP, np.float32)


def store(row: Array, lanes: Lanes) -> None:
    """Write a vector where `load` would read it."""
    _from(row, len(lanes))[:] = lanes


def store_folded(row: Array, lanes: Lanes) -> None:
    """Write the sum of a vector's two halves to the first `FOLDED` of an array."""
    row[:FOLDED] = lanes[:FOLDED] + lanes[FOLDED:]


def store_row_sums(out: Array, rows: Array) -> None:
    """Write the sums of `FOLDED` rows of `FOLDED` numbers, at a third of the cost of `sum_of`."""
    _from(out, FOLDED)[:] = _from(rows, FOLDED * FOLDED).reshape(FOLDED, FOLDED).sum(1)


def fma(number: float, lanes: Lanes, total: Lanes) -> Lanes:
    """Compute number * lanes + total, as a fused multiply-add where the processor has one."""
    return total + np.float32(number) * lanes


def relu(lanes: Lanes) -> Lanes:
    return np.maximum(lanes, 0)


def root(lanes: Lanes) -> Lanes:
    return np.sqrt(lanes)


def keep(members: int, lanes: Lanes) -> Lanes:
    """Zero the lanes whose bits aren't set in `members`."""
    return np.where(int(members) >> np.arange(LANES) & 1, lanes, 0)


def where_positive(signs: Lanes, lanes: Lanes) -> Lanes:
    """Zero the lanes in which `signs` isn't above zero."""
    return np.where(signs > 0, lanes, 0)


def positive(lanes: Lanes) -> int:
    """Return, as bits, the lanes that are above zero."""
    return int((lanes > 0) @ (1 << np.arange(LANES)))


def sum_of(lanes: Lanes) -> float:
    return float(lanes.sum())


def max_of(lanes: Lanes) -> float:
    return float(lanes.max())


def differing(first: Array, second: Array) -> int:
    """Return, as bits, where the `LANES` bytes from the starts of two int8 arrays differ."""
    return positive(_from(first, LANES) != _from(second, LANES))


def _from(row: Array, length: int) -> Array:
    """View `length` numbers in memory from the start of an array, as compiled code reads them."""
    return np.lib.stride_tricks.as_strided(row, (length,), (row.itemsize,))


def copy_record(target: Any, source: Any) -> None:
    for name in source.dtype.names:
        target[name] = source[name]


def hash_record(record: Any) -> int:
    """Hash a record's bytes to 64 bits. Its size must be a multiple of eight, with no padding."""
    state = 0
    for word in np.frombuffer(record.tobytes(), np.uint64).tolist():
        state = (state ^ word) * _MIXER % 2**64
        state ^= state >> 29
    return state - (state >> 63 << 64)


class _LanesType(types.Type):
    def __init__(self, width: int) -> None:
        super().__init__(f"lanes{width}")
        self.vector = ir.VectorType(ir.FloatType(), width)


_LANES, _STRIP, _INDEX = _LanesType(LANES), _LanesType(STRIP), ir.IntType(32)
_VECTOR, _HALF = _LANES.vector, ir.VectorType(ir.FloatType(), FOLDED)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, kind.vector)


def _compile_as(
    function: Callable[..., Any], result: Any, inputs: list[Any], emit: Callable[..., Any]
) -> None:
    """Make kernels inline `function` as the LLVM code that `emit(builder, *operands)` writes."""

    @type_callable(function)
    def typer(_: Any) -> Any:
        def signature(*given: Any) -> Any:
            pairs = list(zip(inputs, given, strict=True))
            if any(isinstance(kind, _LanesType) and found != kind for kind, found in pairs):
                return None  # it is another width's, or some other type's +, - or *
            return result(*(found if isinstance(kind, type) else kind for kind, found in pairs))

        return functools.wraps(function)(signature)

    @lower_builtin(function, *inputs)
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(signature.args, values, strict=True)
        emitted = emit(builder, *(_operand(context, builder, *pair) for pair in pairs))
        return context.get_dummy_value() if result is types.none else emitted


def _operand(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Convert an argument for `emit`: an array to its address, a record to (address, size)."""
    if isinstance(kind, types.Array):
        data = context.make_array(kind)(context, builder, value).data
        return builder.bitcast(data, _VECTOR.as_pointer())
    return (value, kind.size) if isinstance(kind, types.Record) else value


def _emit_store(builder: Any, row: Any, lanes: Any) -> None:
    builder.store(lanes, builder.bitcast(row, lanes.type.as_pointer()), align=4)


def _emit_load(vector: Any, builder: Any, row: Any) -> Any:
    return builder.load(builder.bitcast(row, vector.as_pointer()), align=4)


def _pick(builder: Any, first: Any, second: Any, places: range) -> Any:
    """Emit LLVM code that makes a vector of some lanes of two, which are numbered end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(places))(list(places)))


def _emit_store_folded(builder: Any, row: Any, lanes: Any) -> None:
    halves = (_pick(builder, lanes, lanes, range(at, at + FOLDED)) for at in (0, FOLDED))
    _emit_store(builder, row, builder.fadd(*halves))


def _emit_store_row_sums(builder: Any, out: Any, rows: Any) -> None:
    """Emit LLVM code that adds neighbouring lanes of pairs of rows, until one row is left."""
    rows = builder.bitcast(rows, _HALF.as_pointer())
    left = [builder.load(builder.gep(rows, [_INDEX(at)]), align=4) for at in range(FOLDED)]
    while len(left) > 1:
        left = [
            builder.fadd(*(_pick(builder, *pair, range(odd, LANES, 2)) for odd in (0, 1)))
            for pair in zip(left[::2], left[1::2], strict=True)
        ]
    _emit_store(builder, out, left[0])


def _emit_root(builder: Any, lanes: Any) -> Any:
    kind, name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.sqrt.v{LANES}f32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [lanes])


def _emit_differing(builder: Any, *rows: Any) -> Any:
    as_bytes = ir.VectorType(ir.IntType(8), LANES).as_pointer()
    first, second = (builder.load(builder.bitcast(row, as_bytes), align=1) for row in rows)
    return _emit_bits(builder, builder.icmp_unsigned("!=", first, second))


def _emit_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, _INDEX), ir.IntType(64))


def _emit_spread(builder: Any, number: Any, width: int = LANES) -> Any:
    one = builder.insert_element(ir.VectorType(number.type, width)(ir.Undefined), number, _INDEX(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INDEX, width)(None))


def _emit_fma(builder: Any, number: Any, lanes: Any, total: Any) -> Any:
    product = builder.fmul(
        _emit_spread(builder, number, lanes.type.count), lanes, flags=["contract"]
    )
    return builder.fadd(total, product, flags=["contract"])


def _emit_larger(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


def _emit_keep(builder: Any, members: Any, lanes: Any) -> Any:
    """Emit LLVM code for `keep`. AVX-512 takes bits as a mask; elsewhere each lane tests one."""
    members = builder.trunc(members, _INDEX)
    if _HAS_AVX512:
        flags = builder.bitcast(members, ir.VectorType(cgutils.bool_t, LANES))
    else:
        bits = ir.VectorType(_INDEX, LANES)([1 << lane for lane in range(LANES)])
        flags = builder.icmp_unsigned(
            "==", builder.and_(_emit_spread(builder, members), bits), bits
        )
    return builder.select(flags, lanes, _VECTOR(None))


def _emit_where_positive(builder: Any, signs: Any, lanes: Any) -> Any:
    zero = lanes.type(None)
    return builder.select(builder.fcmp_ordered(">", signs, zero), lanes, zero)


def _emit_positive(builder: Any, lanes: Any) -> Any:
    return _emit_bits(builder, builder.fcmp_ordered(">", lanes, _VECTOR(None)))


def _emit_fold(combine: Callable[..., Any], builder: Any, lanes: Any) -> Any:
    """Emit LLVM code that combines a vector's halves, again and again, down to one number."""
    width = LANES
    while width > 1:
        width //= 2
        halves = [_pick(builder, lanes, lanes, range(at, at + width)) for at in (0, width)]
        lanes = combine(builder, *halves)
    return builder.extract_element(lanes, _INDEX(0))


def _emit_copy_record(builder: Any, target: Any, source: Any) -> None:
    address, size = source
    cgutils.raw_memcpy(builder, target[0], address, cgutils.intp_t(size), 1)


def _emit_hash_record(builder: Any, address_and_size: tuple[Any, int]) -> Any:
    """Emit LLVM code that hashes a record's whole 64-bit words."""
    (address, size), word = address_and_size, ir.IntType(64)
    words, state = builder.bitcast(address, word.as_pointer()), word(0)
    for index in range(size // 8):
        mixed = builder.xor(state, builder.load(builder.gep(words, [word(index)]), align=1))
        state = builder.mul(mixed, word(_MIXER))
        state = builder.xor(state, builder.lshr(state, word(29)))
    return state


for _kind in {_LANES, _STRIP}:
    _compile_as(store, types.none, [types.Array, _kind], _emit_store)
    _compile_as(operator.add, _kind, [_kind, _kind], ir.IRBuilder.fadd)
    _compile_as(operator.sub, _kind, [_kind, _kind], ir.IRBuilder.fsub)
    _compile_as(operator.mul, _kind, [_kind, _kind], ir.IRBuilder.fmul)
    _compile_as(fma, _kind, [types.float32, _kind, _kind], _emit_fma)
    _compile_as(relu, _kind, [_kind], lambda builder, x: _emit_larger(builder, x, x.type(None)))
    _compile_as(where_positive, _kind, [_kind, _kind], _emit_where_positive)
_compile_as(spread, _LANES, [types.float32], _emit_spread)
_compile_as(zero_strip, _STRIP, [], lambda _: _STRIP.vector(None))
_compile_as(load, _LANES, [types.Array], functools.partial(_emit_load, _VECTOR))
_compile_as(load_strip, _STRIP, [types.Array], functools.partial(_emit_load, _STRIP.vector))
_compile_as(store_folded, types.none, [types.Array, _LANES], _emit_store_folded)
_compile_as(store_row_sums, types.none, [types.Array, types.Array], _emit_store_row_sums)
_compile_as(root, _LANES, [_LANES], _emit_root)
_compile_as(keep, _LANES, [types.int64, _LANES], _emit_keep)
_compile_as(positive, types.int64, [_LANES], _emit_positive)
_compile_as(sum_of, types.float32, [_LANES], functools.partial(_emit_fold, ir.IRBuilder.fadd))
_compile_as(max_of, types.float32, [_LANES], functools.partial(_emit_fold, _emit_larger))
_compile_as(differing, types.int64, [types.Array, types.Array], _emit_differing)
_compile_as(copy_record, types.none, [types.Record, types.Record], _emit_copy_record)
_compile_as(hash_record, types.int64, [types.Record], _emit_hash_record)
