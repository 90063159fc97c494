"""How Numba compiles the forest.

Hot loops cast their indices to unsigned, which spares Numba's test for a negative index.
"""

from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

from .layout import N_SUMS

kernel = njit(cache=True, nogil=True, error_model="numpy")
# Called only by kernels, and allocating nothing: these need no Python wrapper and no reference counts.
_INNER_OPTIONS: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
inner = njit(error_model="numpy", **_INNER_OPTIONS)


def _vector_addition(typing_context: Any, target: Any, target_row: Any, source: Any, source_row: Any) -> Any:
    """target[target_row] += source[source_row] as one vector addition, which Numba does not emit itself."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), N_SUMS)

        def address(argument: int) -> Any:
            array = context.make_array(signature.args[argument])(context, builder, arguments[argument])
            return builder.gep(builder.bitcast(array.data, vector.as_pointer()), [arguments[argument + 1]])

        total = builder.fadd(builder.load(address(0), align=8), builder.load(address(2), align=8))
        builder.store(total, address(0), align=8)

    return types.void(target, types.intp, source, types.intp), generate


add_sums: Any = intrinsic(_vector_addition)
