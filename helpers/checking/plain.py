"""Plain data as JSON: the only form in which a student's values reach a grader.

Decoding builds numbers, strings, containers, arrays and frames, and never runs code.
"""

import base64
import math
import numbers
from collections.abc import Iterable, Iterator, Mapping, MappingView, Sequence, Set
from decimal import Decimal
from itertools import islice
from typing import Any, cast

import numpy as np
import pandas as pd

MAX_ITEMS = 2_000_000
_NUMERIC_KINDS = "biuf"


class NotPlainError(TypeError):
    """The value is an object that cannot cross to a grader."""


def encode(value: Any) -> Any:
    if value is None or type(value) in (bool, int, float, str):
        return value
    if value is pd.NA:
        return float("nan")
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, np.ndarray | pd.api.extensions.ExtensionArray):
        return _encode_array(np.asarray(value))
    if isinstance(value, pd.Index):
        return _encode_array(value.to_numpy())
    if isinstance(value, pd.Series):
        return {"series": [encode(value.to_numpy()), encode(value.index), encode(value.name)]}
    if isinstance(value, pd.DataFrame):
        columns = [encode(column.to_numpy()) for _, column in value.items()]
        return {"frame": [columns, encode(value.index), encode(value.columns)]}
    if isinstance(value, Mapping):
        return {"dict": [[encode(key), encode(item)] for key, item in value.items()]}
    if isinstance(value, Sequence | Set | MappingView | Iterator):
        items = [encode(item) for item in islice(cast(Iterable[Any], value), MAX_ITEMS + 1)]
        if len(items) > MAX_ITEMS:
            raise NotPlainError(f"a collection of more than {MAX_ITEMS:,} items")
        if isinstance(value, tuple):
            return {"tuple": items}
        return {"set": items} if isinstance(value, set | frozenset) else items
    raise NotPlainError(f"an object of type {type(value).__name__}")


def _encode_array(array: np.ndarray) -> Any:
    if array.ndim == 0:
        return encode(array.item())
    if array.size > MAX_ITEMS:
        raise NotPlainError(f"an array of more than {MAX_ITEMS:,} items")
    if array.dtype.kind in _NUMERIC_KINDS:
        return {"array": [array.dtype.str, list(array.shape), base64.b64encode(array.tobytes()).decode()]}
    return {"objects": [list(array.shape), [encode(item) for item in array.ravel().tolist()]]}


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    match data:
        case {"tuple": items}:
            return tuple(decode(items))
        case {"set": items}:
            return set(decode(items))
        case {"dict": pairs}:
            return {decode(key): decode(item) for key, item in pairs}
        case {"array": [str(dtype), shape, text]} if np.dtype(dtype).kind in _NUMERIC_KINDS:
            return np.frombuffer(base64.b64decode(text), dtype).reshape(_bounded(shape)).copy()
        case {"objects": [shape, items]}:
            return np.fromiter(decode(items), dtype=object).reshape(_bounded(shape))
        case {"series": [values, index, name]}:
            return pd.Series(decode(values), index=decode(index), name=decode(name))
        case {"frame": [columns, index, names]}:
            arrays = [np.atleast_1d(column) for column in decode(columns)]
            labels = decode(index)
            if any(len(array) != len(labels) for array in arrays):  # pandas would repeat a lone number.
                raise NotPlainError("a table whose columns differ in length")
            frame = pd.DataFrame(dict(enumerate(arrays)), index=labels)
            return frame.set_axis(decode(names), axis="columns")
    raise NotPlainError("data in an unknown form")


def _bounded(shape: list[int]) -> list[int]:
    """An empty array can claim any number of rows."""
    if math.prod(max(length, 1) for length in shape) > MAX_ITEMS:
        raise NotPlainError(f"an array of more than {MAX_ITEMS:,} items")
    return shape
