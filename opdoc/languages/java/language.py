"""Java's signatures, pages, examples and project."""

from collections.abc import Iterator, Mapping, Sequence

from opdoc.languages.base import CallingConvention, Context, Language, Member
from opdoc.languages.building import Launch
from opdoc.languages.java.api import JavaApi
from opdoc.languages.java.examples import ExampleBuilder
from opdoc.languages.java.jdk import MINIMUM_VERSION, find_jdk, old_jdk_notice
from opdoc.languages.java.page import inherited_methods, page_methods
from opdoc.languages.java.testee import build_testee
from opdoc.languages.lexicon import C_KEYWORDS, Lexicon
from opdoc.languages.shells import EXPORT_LIBRARY, Shell
from opdoc.model import Op
from opdoc.model.program import Program


class Java(Language):
    name = "java"
    title = "Java"
    lexer = "java"
    lexicon = Lexicon(f"{C_KEYWORDS} boolean class extends final implements import null throws try var")
    convention = CallingConvention(has_named_arguments=False, passes_optional_by_position=False, operand_type="Operand")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.api = JavaApi(context)

    def signature(self, op: Op) -> str:
        return self.render("signature.jinja", c=self.api.op_class(op)).rstrip("\n")

    def parameters(self, op: Op) -> Mapping[str, Member]:
        return {each.member.name: Member(each.name, each.type) for each in self.api.op_class(op).parameters}

    def outputs(self, op: Op) -> Mapping[str, Member]:
        return {each.arg.name: Member(f"{each.name}()", each.type) for each in self.api.op_class(op).outputs}

    def type_parameter_count(self, op: Op) -> int:
        return len(self.api.op_class(op).type_variables)

    def page_title(self, op: Op) -> str:
        return self.api.op_class(op).name

    def page_body(self, op: Op) -> str:
        op_class = self.api.op_class(op)
        return self.render(
            "page.jinja",
            c=op_class,
            prose=[text.strip() for text in (op.summary, op.description) if text and not op.has_own_summary],
            methods=page_methods(op_class),
            inherited=inherited_methods(self.api.runtime_package),
        ).rstrip("\n")

    def example(self, program: Program) -> str:
        return self.frame("program.jinja", program).rstrip("\n")

    def eager_example(self, program: Program) -> str:
        return self.eager_frame("eager-program.jinja", program).rstrip("\n")

    def eager_frame(self, template: str, program: Program, **variables: object) -> str:
        return self.render(template, example=ExampleBuilder(self.api, program).build_eager(), **variables)

    def frame(self, template: str, program: Program, **variables: object) -> str:
        """The statements of `program` inside `template`: a whole program for a page, or a class for a testee."""
        return self.render(template, example=ExampleBuilder(self.api, program).build(), **variables)

    def project(self) -> Iterator[tuple[str, str]]:
        from opdoc.languages.java.project import Project  # Slow to import, and `show` has no need of it.

        return Project(self.api, self.project_version).files()

    def requirements(self) -> str:
        return (
            f"You need JDK {MINIMUM_VERSION} or later. "
            "There are no dependencies, and Maven users will find a `pom.xml`."
        )

    def first_commands(self, folder: str, shell: Shell) -> list[str]:
        sources = f"{folder}/src/main/java"
        listing = {
            "sh": f"find {sources} -name '*.java' > sources.txt",
            "powershell": f"Get-ChildItem {sources} -Recurse -Filter *.java | Resolve-Path -Relative"
            " | Set-Content sources.txt",
        }
        return [
            EXPORT_LIBRARY[shell],
            listing[shell],
            "javac -d classes '@sources.txt'",
            f"java --enable-native-access=ALL-UNNAMED -cp classes {folder}/sample/Sample.java",
        ]

    def check_toolchain(self) -> None:
        find_jdk()

    def build_testee(self, programs: Sequence[Program]) -> Launch:
        return build_testee(self, programs)

    def notice(self) -> str:
        return old_jdk_notice()

    def render(self, template: str, **variables: object) -> str:
        return self.api.render(template, **variables)
