"""Vectors of 64 float32 lanes for kernels, one lane a row.

numba's own vectoriser keeps sums in memory and cannot look up a table per lane. These operations
emit LLVM vector instructions, which LLVM splits into whatever registers the processor has. Arrays
are C-contiguous and addressed flat, without bounds checks.
"""

import math
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 64
SHORT_TABLE = 16
"""A table of this many entries fits one AVX-512 register, where a look-up is one instruction."""

_I32 = ir.IntType(32)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(_I32, LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _FLOATS)


_V = _LanesType("Lanes")
_ARRAY = object()


def _operation(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *values)` callable from kernels; an array arrives as its pointer."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            operands = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return emit(builder, *operands)

        def typed(*given: Any) -> Any:
            kinds = [g if p is _ARRAY else p for p, g in zip(parameters, given, strict=False)]
            return result(*kinds), generate

        # numba reads the number of parameters from the typing function's signature.
        by_count = {
            1: lambda context, a: typed(a),
            2: lambda context, a, b: typed(a, b),
            3: lambda context, a, b, c: typed(a, b, c),
            4: lambda context, a, b, c, d: typed(a, b, c, d),
            5: lambda context, a, b, c, d, e: typed(a, b, c, d, e),
        }
        return intrinsic(by_count[len(parameters)])

    return define


def _at(builder: Any, pointer: Any, index: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), vector.as_pointer())


def _call(builder: Any, name: str, *operands: Any) -> Any:
    signature = ir.FunctionType(_FLOATS, [_FLOATS] * len(operands))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, operands)


def _polynomial(builder: Any, x: Any, coefficients: list[float]) -> Any:
    total = _FLOATS(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = _call(builder, "fma", total, x, _FLOATS(coefficient))
    return total


@_operation(_V, _ARRAY, types.intp)
def load(builder: Any, array: Any, index: Any) -> Any:
    return builder.load(_at(builder, array, index, _FLOATS), align=4)


@_operation(types.void, _ARRAY, types.intp, _V)
def store(builder: Any, array: Any, index: Any, lanes: Any) -> None:
    builder.store(lanes, _at(builder, array, index, _FLOATS), align=4)


@_operation(_V, types.float32)
def splat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_FLOATS(ir.Undefined), value, _I32(0))
    return builder.shuffle_vector(first, first, _INTS(0))


@_operation(_V, _V, _V)
def add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


@_operation(_V, _V, _V)
def multiply(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b)


@_operation(_V, _V, _V)
def divide(builder: Any, a: Any, b: Any) -> Any:
    return builder.fdiv(a, b)


@_operation(_V, _V, _V, _V)
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return _call(builder, "fma", a, b, c)


@_operation(_V, _V, _V)
def gap(builder: Any, a: Any, b: Any) -> Any:
    return _call(builder, "fabs", builder.fsub(a, b))


@_operation(_V, _V, _V)
def larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_operation(_V, _V)
def square_root(builder: Any, a: Any) -> Any:
    return _call(builder, "sqrt", a)


@_operation(_V, _V, _V, _V, _V)
def where_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


@_operation(types.float32, _V)
def total(builder: Any, lanes: Any) -> Any:
    """The sum of the lanes, added in pairs, in the same order on every machine."""
    while (half := lanes.type.count // 2) > 0:
        low, high = (ir.VectorType(_I32, half)(list(range(at, at + half))) for at in (0, half))
        lanes = builder.fadd(*(builder.shuffle_vector(lanes, lanes, part) for part in (low, high)))
    return builder.extract_element(lanes, _I32(0))


@_operation(_V, _V, _V)
def power(builder: Any, base: Any, exponent: Any) -> Any:
    """base ** exponent for base in [0, 1], to about six digits, as 2 ** (exponent × log2 base)."""
    bits = builder.bitcast(base, _INTS)
    octave = builder.ashr(builder.sub(bits, _INTS(0x3F3504F3)), _INTS(23))  # bits of 1 / √2
    mantissa = builder.bitcast(builder.sub(bits, builder.shl(octave, _INTS(23))), _FLOATS)
    z = builder.fdiv(builder.fsub(mantissa, _FLOATS(1.0)), builder.fadd(mantissa, _FLOATS(1.0)))
    series = _polynomial(builder, builder.fmul(z, z), [2 / math.log(2) / n for n in (1, 3, 5, 7)])
    log = builder.fmul(exponent, _call(builder, "fma", z, series, builder.sitofp(octave, _FLOATS)))
    whole = _call(builder, "rint", log)
    taylor = [math.log(2) ** n / math.factorial(n) for n in range(7)]
    fraction = builder.bitcast(_polynomial(builder, builder.fsub(log, whole), taylor), _INTS)
    scaled = builder.add(fraction, builder.shl(builder.fptosi(whole, _INTS), _INTS(23)))
    vanishes = builder.fcmp_ordered("<", log, _FLOATS(-120.0))
    return builder.select(vanishes, _FLOATS(0.0), builder.bitcast(scaled, _FLOATS))


def _pick(builder: Any, codes: Any, index: Any, entry: Callable[[Any], Any]) -> Any:
    slots = builder.load(_at(builder, codes, index, _INTS), align=4)
    lanes = _FLOATS(ir.Undefined)
    for lane in map(_I32, range(LANES)):
        lanes = builder.insert_element(lanes, entry(builder.extract_element(slots, lane)), lane)
    return lanes


@_operation(_V, _ARRAY, types.intp, _ARRAY, types.intp)
def look_up(builder: Any, table: Any, start: Any, codes: Any, index: Any) -> Any:
    """table[start + code] for the 64 codes from `index` on."""
    first = builder.gep(table, [start])
    return _pick(builder, codes, index, lambda code: builder.load(builder.gep(first, [code])))


@_operation(_V, _ARRAY, types.intp, _ARRAY, types.intp)
def look_up_short(builder: Any, table: Any, start: Any, codes: Any, index: Any) -> Any:
    """`look_up` for codes below SHORT_TABLE. It reads that many entries, whatever the codes."""
    short = ir.VectorType(ir.FloatType(), SHORT_TABLE)
    entries = builder.load(_at(builder, table, start, short), align=4)
    return _pick(builder, codes, index, lambda code: builder.extract_element(entries, code))


@_operation(types.uint64, _ARRAY, types.intp, _V)
def differing(builder: Any, array: Any, index: Any, lanes: Any) -> Any:
    """One bit a lane, set where the int32 `array` holds another value than the lane."""
    held = builder.load(_at(builder, array, index, _INTS), align=4)
    differs = builder.icmp_signed("!=", held, builder.fptosi(lanes, _INTS))
    return builder.bitcast(differs, ir.IntType(LANES))


@_operation(types.intp, types.uint64)
def lowest_bit(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, ir.IntType(1)(1))


@_operation(types.void, _ARRAY, types.intp)
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """Start fetching array[index] from memory. The index may lie past the end."""
    address = _at(builder, array, index, ir.IntType(8))
    signature = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
    builder.call(function, [address, _I32(0), _I32(3), _I32(1)])


@_operation(types.void, _ARRAY, types.intp, _ARRAY, types.intp, types.intp)
def move_four(builder: Any, tiles: Any, index: Any, sums: Any, gains: Any, loses: Any) -> None:
    """Add four columns of one lane to the float64 sums at `gains`, and take them from `loses`."""
    four = ir.VectorType(ir.FloatType(), 4)(ir.Undefined)
    for column in range(4):
        value = builder.load(builder.gep(builder.gep(tiles, [index]), [_I32(column * LANES)]))
        four = builder.insert_element(four, value, _I32(column))
    doubles = builder.fpext(four, ir.VectorType(ir.DoubleType(), 4))
    for at, combine in ((gains, builder.fadd), (loses, builder.fsub)):
        target = _at(builder, sums, at, doubles.type)
        builder.store(combine(builder.load(target, align=8), doubles), target, align=8)
