"""What every language provides to `show`, the site, the bindings, `diff` and conformance."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple, Self

from opdoc.languages.building import Launch
from opdoc.languages.lexicon import Lexicon
from opdoc.languages.shells import Shell
from opdoc.languages.templates import Templates
from opdoc.model import Op
from opdoc.model.program import Program
from opdoc.registry import Registry, installed_registry


@dataclass(frozen=True)
class Context:
    """The ops, and the user's choices about how they are rendered."""

    registry: Registry
    templates: Templates = field(default_factory=Templates)
    dialect: str = "opdoc"  # Or "emgu": .NET signatures as Emgu TF publishes them.
    namespace: str | None = None  # For .NET; None leaves the language's default.
    package: str | None = None  # For Java; likewise.


class Member(NamedTuple):
    """An input, attr or output as a caller in one language meets it. Both are plain text."""

    name: str
    type: str


@dataclass(frozen=True)
class CallingConvention:
    """How a program calls an op and gets its outputs. `diff` works out from this which changes break callers."""

    has_named_arguments: bool
    passes_optional_by_position: bool
    trailing_parameter: str = ""  # The binding's own parameter after the op's, if it can be passed by position.
    returns_outputs: bool = False  # Whether a call gives its one output or a tuple of them, rather than an operation.
    operand_type: str = ""  # The type that an operation has only while it has exactly one output.


class Language(ABC):
    name: ClassVar[str]  # As --lang spells it.
    title: ClassVar[str]  # As people spell it.
    lexer: ClassVar[str]  # Pygments' name for it.
    lexicon: ClassVar[Lexicon]
    convention: ClassVar[CallingConvention]
    runs_scripts: ClassVar[bool] = False  # Whether an example runs as it is, rather than inside the sample project.
    shells: ClassVar[tuple[Shell, ...]] = ("sh", "powershell")  # Those in which `first_commands` can be run.
    is_compiled_by_opdoc: ClassVar[bool] = True  # If not, it has no testee, and the site says so of each example.

    def __init__(self, context: Context) -> None:
        self.context = context
        self.libraries = [library.name for library in context.registry.libraries]

    @property
    def project_version(self) -> str:
        """The ops' release, in the plain form that every package manager takes."""
        release = re.match(r"\d+\.\d+(\.\d+)?", self.context.registry.tensorflow)
        return release[0] if release else "1.0.0"

    @abstractmethod
    def signature(self, op: Op) -> str:
        """The declaration that a caller needs, with no final newline."""

    @abstractmethod
    def parameters(self, op: Op) -> Mapping[str, Member]:
        """Each of `op.signature.parameters`, by its name in the OpDef."""

    @abstractmethod
    def outputs(self, op: Op) -> Mapping[str, Member]:
        """How to reach each of `op.outputs`, by its name in the OpDef."""

    def type_parameter_count(self, op: Op) -> int:
        """How many type parameters the result of a call has."""
        return 0

    @abstractmethod
    def page_title(self, op: Op) -> str:
        """The first line of the reference page. Neighbouring languages with the same title share one page."""

    def page_body(self, op: Op) -> str:
        """This language's part of the reference page, with no final newline."""
        return self.signature(op)

    @abstractmethod
    def example(self, program: Program) -> str:
        """`program` as source that builds a graph and runs it. Pages show it, and conformance runs the same text."""

    def eager_example(self, program: Program) -> str:
        """Likewise with no graph, for a program that `can_run_eagerly`. Empty if the language needs a graph."""
        return ""

    @abstractmethod
    def project(self) -> Iterator[tuple[str, str]]:
        """The POSIX path and text of each file of the buildable project, which goes in a folder called `name`."""

    @abstractmethod
    def requirements(self) -> str:
        """What a reader needs in order to use the project, as one paragraph of Markdown."""

    @abstractmethod
    def first_commands(self, folder: str, shell: Shell) -> list[str]:
        """The shell commands that take a reader from the project in `folder` to a running sample."""

    def check_toolchain(self) -> None:
        """Raises OpdocError, saying what to install, if this machine cannot build a testee."""
        raise NotImplementedError

    def build_testee(self, programs: Sequence[Program]) -> Launch:
        """Compiles `programs` with a host that speaks `opdoc.conformance.protocol`, or finds that in the cache."""
        raise NotImplementedError

    def bindings_under_test(self) -> list[Self]:
        """What a testee is compiled against: these bindings and, if they are of custom ops, the standard ones.

        They have every op, so that any selection can share one build.
        """
        contexts = [replace(self.context, registry=self.context.registry.whole)]
        if self.libraries:
            contexts.append(replace(self.context, registry=installed_registry(), namespace=None, package=None))
        return [type(self)(context) for context in contexts]

    def notice(self) -> str:
        """What whoever generates the project should be told, such as that their compiler is too old for it."""
        return ""
