"""The types that the schema is written in. Each turns a value into JSON and back, and refuses JSON of another type."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Type(ABC):
    @abstractmethod
    def write(self, value: Any) -> Any: ...

    @abstractmethod
    def read(self, stored: Any) -> Any:
        """Raises a ValueError, LookupError or TypeError where `stored` does not fit."""


class Plain(Type):
    """What JSON holds as it is."""

    def __init__(self, kind: type) -> None:
        self._kind = kind

    def write(self, value: Any) -> Any:
        return self._kind(value)

    def read(self, stored: Any) -> Any:
        if not isinstance(stored, int | float if self._kind is float else self._kind):
            raise TypeError(f"{stored!r} is no {self._kind.__name__}")
        return self._kind(stored)


class Array(Type):
    """Little-endian bytes in base 64."""

    def __init__(self, dtype: str, dimensions: int) -> None:
        self._dtype, self._dimensions = dtype, dimensions

    def write(self, value: Any) -> Any:
        data = base64.b64encode(value.astype(self._dtype).tobytes()).decode()
        return {"type": self._dtype, "shape": list(value.shape), "data": data}

    def read(self, stored: Any) -> Any:
        if (stored["type"], len(stored["shape"])) != (self._dtype, self._dimensions):
            raise TypeError(f"no array of {self._dtype} with {self._dimensions} axes")
        return np.frombuffer(base64.b64decode(stored["data"]), self._dtype).reshape(stored["shape"]).copy()


class Maybe(Type):
    """Or null."""

    def __init__(self, inner: Type) -> None:
        self._inner = inner

    def write(self, value: Any) -> Any:
        return None if value is None else self._inner.write(value)

    def read(self, stored: Any) -> Any:
        return None if stored is None else self._inner.read(stored)


class Several(Type):
    """A tuple."""

    def __init__(self, inner: Type) -> None:
        self._inner = inner

    def write(self, value: Any) -> Any:
        return [self._inner.write(item) for item in value]

    def read(self, stored: Any) -> Any:
        return tuple(map(self._inner.read, Plain(list).read(stored)))


class ByName(Type):
    """A dict, in its order."""

    def __init__(self, inner: Type) -> None:
        self._inner = inner

    def write(self, value: Any) -> Any:
        return {name: self._inner.write(item) for name, item in value.items()}

    def read(self, stored: Any) -> Any:
        return {name: self._inner.read(item) for name, item in Plain(dict).read(stored).items()}


class Key(NamedTuple):
    """A name in the file, and the type of its value."""

    name: str
    type: Type


class Object(Type):
    """An instance of `kind`. `attributes` gives the key of each, so that renaming one leaves the format as it is."""

    def __init__(self, kind: Callable[..., Any], /, **attributes: Key) -> None:
        self.kind, self._attributes = kind, attributes

    def write(self, value: Any) -> Any:
        return {key.name: key.type.write(getattr(value, attribute)) for attribute, key in self._attributes.items()}

    def read(self, stored: Any) -> Any:
        return self.kind(**{attribute: key.type.read(stored[key.name]) for attribute, key in self._attributes.items()})


class OneOf(Type):
    """One of several objects, whose name stands under "kind"."""

    def __init__(self, choices: dict[str, Object]) -> None:
        self._choices = choices

    def write(self, value: Any) -> Any:
        name = next(name for name, choice in self._choices.items() if choice.kind is type(value))
        return {"kind": name, **self._choices[name].write(value)}

    def read(self, stored: Any) -> Any:
        return self._choices[stored["kind"]].read(stored)


TEXT, WHOLE, NUMBER, SWITCH, RECORD = (Plain(kind) for kind in (str, int, float, bool, dict))
TEXTS, WHOLES = Several(TEXT), Several(WHOLE)


def floats(dimensions: int) -> Array:
    return Array("<f8", dimensions)


def wholes(dimensions: int) -> Array:
    return Array("<i8", dimensions)
