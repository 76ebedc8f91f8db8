"""A testee runs programs through one binding, in supervised processes, and reports what happened.

There are three kinds: `python`, `tpu` (Python in the TPU build's environment) and `compiled` (any other language).
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Self

from opdoc.cases.kit import Array, Case
from opdoc.conformance.protocol import TensorMessage
from opdoc.conformance.replies import NoReply, Reply, encode_tensor
from opdoc.model.devices import BASELINE, Device
from opdoc.model.program import Program


@dataclass(frozen=True)
class Request:
    program: Program
    device: Device = BASELINE
    feeds: Mapping[str, Array] = field(default_factory=dict)  # A value for each of `program.open_inputs`, by name.
    case: Case | None = None  # The program's, unless its inputs were generated.
    is_only_eager: bool = False  # Only Python can be asked for this.
    may_do_damage: bool = False  # To the process, without ending it. Python then replaces the process.

    @property
    def is_guess(self) -> bool:
        return self.case is not None and self.case.is_guess

    def encoded_feeds(self) -> dict[str, TensorMessage]:
        feeds = {name: encode_tensor(values) for name, values in self.feeds.items()}
        wanted = self.program.open_inputs
        if {name: feed["dtype"] for name, feed in feeds.items()} != {each.name: each.dtype.value for each in wanted}:
            takes = ", ".join(f"{each.name} ({each.dtype.name})" for each in wanted)
            given = ", ".join(f"{name} ({values.dtype})" for name, values in self.feeds.items())
            raise ValueError(f"{self.program.name} takes the feeds [{takes}], not [{given}]")
        return feeds


class Testee(ABC):
    """Its processes run only inside a `with` block."""

    __test__ = False  # pytest would take it for a class of tests.

    def __enter__(self) -> Self:
        return self

    @abstractmethod
    def __exit__(self, *exception: object) -> None:
        """Ends the processes, and drops the requests that have not begun."""

    @abstractmethod
    def start(self, request: Request) -> Future[Reply | NoReply]:
        """Queues the request for the next idle process."""

    def ask(self, request: Request) -> Reply | NoReply:
        return self.start(request).result()

    def ask_each(self, requests: Sequence[Request]) -> list[Reply | NoReply]:
        """For requests that differ only in their feeds. A crash may become the answer to them all."""
        return [future.result() for future in list(map(self.start, requests))]

    def why_not(self, op: str, cases: Sequence[Case], device: Device) -> NoReply | None:
        """The answer for the op as a whole, if none of its cases is worth sending."""
        return None


def not_sent(answer: Reply | NoReply) -> Future[Reply | NoReply]:
    """A future that is already done."""
    future: Future[Reply | NoReply] = Future()
    future.set_result(answer)
    return future
