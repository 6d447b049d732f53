"""The network that reads a strip."""

from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property

import numpy as np

from glifo import storage
from glifo.arrays import Floats
from glifo.nn import Graph, Network
from glifo.nn.runtime import ClassifierSession, Session

FEATURE_STEP = 4
"""Columns of a strip for each column of features."""
EAGERNESS = 5.0  # log odds against "no glyph", where a person will say what is one


class Trait(IntEnum):
    """What the network says of a glyph beside its name. Lengths are in the strip's cap heights."""

    SPACED = 0  # log odds that it starts a word,
    FIXED_PITCH = 1  # that its type has a fixed pitch,
    UPSIDE_DOWN = 2  # and that it stands on its head
    LEFT = 3  # its ink, from the centre of its cell and the middle of the strip's capitals
    TOP = 4
    RIGHT = 5
    BOTTOM = 6
    ADVANCE = 7  # the width of its cell
    DROP = 8  # its baseline, below the strip's
    SIZE = 9  # the logarithm of its cap height


@dataclass(frozen=True)
class LineNetwork:
    graph: Graph
    """From a strip to its "features", and to the log odds that each column is a glyph's centre, "centres"."""
    names: Network
    """Its first class is no glyph."""
    traits: Network
    """Both take the features at a glyph's centre."""

    @cached_property
    def session(self) -> Session:
        return Session(self.graph)

    @cached_property
    def naming_session(self) -> ClassifierSession:
        return ClassifierSession(self.names)

    def state(self) -> storage.State:
        return {field.name: getattr(self, field.name).state(half=True) for field in fields(self)}

    @classmethod
    def from_state(cls, state: storage.State) -> "LineNetwork":
        return cls(
            Graph.from_state(state["graph"]), Network.from_state(state["names"]), Network.from_state(state["traits"])
        )

    def __reduce__(self) -> tuple[type["LineNetwork"], tuple[Graph, Network, Network]]:
        return LineNetwork, (self.graph, self.names, self.traits)  # a session cannot be sent to a worker


def features_at(features: Floats, columns: Floats) -> Floats:
    """Interpolated at these columns of the strip."""
    places = np.minimum(np.maximum(columns / FEATURE_STEP - 0.5, 0), len(features) - 1.001)
    wholes = places.astype(int)
    lefts, steps = features.take(wholes, axis=0), features.take(wholes + 1, axis=0)
    steps -= lefts
    steps *= (places - wholes).astype(np.float32)[:, None]
    return np.asarray(np.add(lefts, steps, out=steps))
