"""A numba type that holds one float32 for each of eight frames, and computes on all eight at once.

Frames are independent, so a kernel written for one frame with these values runs eight per instruction. LLVM does not
vectorise an in-place FFT by itself. It maps this type to the vector registers of whichever CPU it compiles for.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _pointer(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Address of element `args[1]` of the array `args[0]`, counted through its memory. Bounds are not checked."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [args[1]])


def _is_buffer(array: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C"


@intrinsic
def splat(typer: Any, value: Any) -> Any:
    """`splat(value)`: the same number in every lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), args[0], _INDEX(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))

    return _lanes(types.float32), build


@intrinsic
def gather(typer: Any, array: Any, start: Any, stride: Any) -> Any:
    """`gather(array, start, stride)`: `array.flat[start + lane * stride]` in each lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, result = _pointer(context, builder, signature, args), _VECTOR(ir.Undefined)
        for lane in range(LANES):
            result = builder.insert_element(result, builder.load(pointer), _INDEX(lane))
            pointer = builder.gep(pointer, [args[2]])
        return result

    return (_lanes(array, types.intp, types.intp), build) if _is_buffer(array) else None


def _row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    start = builder.mul(args[1], args[1].type(LANES))
    return builder.bitcast(_pointer(context, builder, signature, (args[0], start)), _VECTOR.as_pointer())


@intrinsic
def load(typer: Any, array: Any, row: Any) -> Any:
    """`load(array, row)`: `array.reshape(-1, LANES)[row]`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, signature, args), align=4)

    return (_lanes(array, types.intp), build) if _is_buffer(array) else None


@intrinsic
def store(typer: Any, array: Any, row: Any, value: Any) -> Any:
    """`store(array, row, value)`: `array.reshape(-1, LANES)[row] = value`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _row(context, builder, signature, args), align=4)

    return (types.void(array, types.intp, _lanes), build) if _is_buffer(array) else None


@intrinsic
def sqrt(typer: Any, value: Any) -> Any:
    """`sqrt(value)` in each lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32"), args)

    return _lanes(_lanes), build


@intrinsic
def select(typer: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`select(condition, if_true, if_false)`: `np.where` in each lane."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("!=", args[0], _VECTOR(None)), args[1], args[2])

    return _lanes(_lanes, _lanes, _lanes), build


def _define(function: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    type_callable(function)(lambda context: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(function, _lanes, _lanes)(lambda context, builder, signature, args: emit(builder, *args))


_FUSED = ("contract",)
_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
# A comparison gives 1.0 or 0.0, so that it can be counted or used as a mask.
_define(operator.lt, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), _VECTOR(1.0), _VECTOR(None)))
