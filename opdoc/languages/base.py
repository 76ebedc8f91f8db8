"""What every language provides to `show`, the site, the bindings, `diff` and conformance."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from opdoc.languages.templates import Templates
from opdoc.model import Op
from opdoc.model.program import Program
from opdoc.registry import Registry


@dataclass(frozen=True)
class Context:
    """The ops, and the user's choices about how they are rendered."""

    registry: Registry
    templates: Templates = field(default_factory=Templates)
    dialect: str = "opdoc"  # Or "emgu": .NET signatures as Emgu TF publishes them.
    namespace: str | None = None  # For .NET; None leaves the language's default.
    package: str | None = None  # For Java; likewise.


@dataclass(frozen=True)
class Member:
    """An input, attr or output as a caller in one language meets it. Both are plain text."""

    name: str
    type: str


class Language(ABC):
    name: ClassVar[str]  # As --lang spells it.
    title: ClassVar[str]  # As people spell it.
    lexer: ClassVar[str]  # Pygments' name for it.

    def __init__(self, context: Context) -> None:
        self.context = context
        self.libraries = [library.name for library in context.registry.libraries]

    @property
    def project_version(self) -> str:
        """The ops' release, in the plain form that every package manager takes."""
        release = re.match(r"\d+\.\d+(\.\d+)?", self.context.registry.tensorflow)
        return release[0] if release else "1.0.0"

    def is_custom(self, op: Op) -> bool:
        """An example of a custom op calls standard ops too."""
        return bool(self.libraries) and op.name in self.context.registry.whole

    @abstractmethod
    def signature(self, op: Op) -> str:
        """The declaration that a caller needs, with no final newline."""

    @abstractmethod
    def parameters(self, op: Op) -> Mapping[str, Member]:
        """Each of `op.signature.parameters`, by its name in the OpDef."""

    @abstractmethod
    def outputs(self, op: Op) -> Mapping[str, Member]:
        """How to reach each of `op.outputs`, by its name in the OpDef."""

    @abstractmethod
    def page_title(self, op: Op) -> str:
        """The first line of the reference page. Neighbouring languages with the same title share one page."""

    def page_body(self, op: Op) -> str:
        """This language's part of the reference page, with no final newline."""
        return self.signature(op)

    @abstractmethod
    def example(self, program: Program) -> str:
        """`program` as source that calls the generated methods. Pages show it, and conformance runs the same text."""

    @abstractmethod
    def project(self) -> Iterator[tuple[str, str]]:
        """The POSIX path and text of each file of the buildable project, which goes in a folder called `name`."""

    def notice(self) -> str:
        """What whoever generates the project should be told, such as that their compiler is too old for it."""
        return ""
