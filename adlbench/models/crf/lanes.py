"""Eight floats at a time, for Numba kernels.

Numba does not vectorise a loop over ten or twenty classes well: checks and remainders outweigh the work.
These intrinsics name the vector instructions outright, and LLVM lowers them to what the processor has.
They take C-ordered float64 matrices and check no bounds. Numba's cache does not notice a change to this
file, so delete `__pycache__` after one.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_FLAGS = ("contract",)  # lets a product and a sum become one instruction
_intrinsic: Any = intrinsic  # its stubs would have callers pass the typing context


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    index = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    return cgutils.get_item_pointer(context, builder, kind, matrix, index)


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@_intrinsic
def fill(_: Any, value: Any) -> Any:
    """`value` in every lane."""
    return Lanes()(types.float64), lambda context, builder, signature, arguments: _repeat(builder, *arguments)


@_intrinsic
def spread(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column]` in every lane."""

    def build(context: Any, builder: Any, *call: Any) -> Any:
        return _repeat(builder, builder.load(_address(context, builder, *call)))

    return Lanes()(matrix, row, column), build


@_intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`"""

    def build(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(builder.bitcast(_address(context, builder, *call), _VECTOR.as_pointer()), align=8)

    return Lanes()(matrix, row, column), build


@_intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """`matrix[row, column : column + LANES] = lanes`"""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), _VECTOR.as_pointer())
        builder.store(arguments[3], address, align=8)

    return types.void(matrix, row, column, lanes), build


@_intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [builder.extract_element(arguments[0], ir.IntType(32)(lane)) for lane in range(LANES)]
        while len(terms) > 1:
            terms = [*terms[2:], builder.fadd(*terms[:2])]
        return terms[0]

    return types.float64(lanes), build


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda left, right: left if left == right == Lanes() else None)
    lower_builtin(operation, Lanes, Lanes)(
        lambda context, builder, signature, arguments: getattr(builder, instruction)(*arguments, flags=_FLAGS)
    )


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.mul, "fmul")
