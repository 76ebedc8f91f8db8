"""The testee for C#, VB and F#: one host, which calls an assembly of cases written in the language under test."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Protocol, Self

from opdoc.languages.base import Context
from opdoc.languages.building import CompileError, Files, Launch, broken_bindings, library_environment, testee_folder
from opdoc.languages.dotnet.sdk import find_sdk
from opdoc.model.program import Program

_HOST = "Host"
_CASES = "Cases"
_CASES_A_FILE = 100  # F# spends as long on starting a file as on compiling a case.


class DotNetSource(Protocol):
    """What a build needs of `DotNetLanguage`, which imports this module."""

    name: ClassVar[str]
    extension: ClassVar[str]
    project_extension: ClassVar[str]
    context: Context

    @property
    def project_file(self) -> str: ...
    @property
    def runtime_namespace_in_csharp(self) -> str: ...
    def project(self) -> Iterator[tuple[str, str]]: ...
    def frame(self, template: str, programs: Mapping[str, Program]) -> str: ...
    def bindings_under_test(self) -> list[Self]: ...


def build_testee(language: DotNetSource, programs: Sequence[Program]) -> Launch:
    sdk = find_sdk()
    try:
        bindings = build_bindings(language)
    except CompileError as error:
        return broken_bindings(len(programs), error)

    built, errors = _build_cases(language, bindings, programs)
    folder = testee_folder({**bindings, **built})
    environment = sdk.environment | library_environment(language.context.registry)
    return Launch([str(sdk.executable), str(folder / f"{_HOST}.dll")], environment, errors)


def build_bindings(language: DotNetSource) -> Files:
    """The host, and the assemblies that a user gets."""
    sources: dict[str, str] = {}
    projects = []
    for folder, binding in zip(("bindings", "standard"), language.bindings_under_test(), strict=False):
        sources |= {f"{folder}/{name}": text for name, text in binding.project()}
        projects.append(f"../{folder}/{binding.project_file}")
    render = language.context.templates.render
    sources["nuget.config"] = render("dotnet/nuget.config.jinja")
    sources[f"host/{_HOST}.cs"] = render("dotnet/testee/host.jinja", namespace=language.runtime_namespace_in_csharp)
    sources[f"host/{_HOST}.csproj"] = render(
        "dotnet/testee/project.jinja", is_program=True, sources=[f"{_HOST}.cs"], projects=projects, assemblies=[]
    )
    return find_sdk().build(sources, f"host/{_HOST}.csproj")


def build_against(
    language: DotNetSource, bindings: Files, sources: Mapping[str, str], name: str, *, is_program: bool = False
) -> Files:
    """Compiles source in `language` into the assembly `name`. Returns only the files that `bindings` lacks."""
    render = language.context.templates.render
    assemblies = {
        f"lib/{file}": data for file, data in bindings.items() if file.endswith(".dll") and file != f"{_HOST}.dll"
    }
    project = f"{name}.{language.project_extension}"
    text = render(
        "dotnet/testee/project.jinja", is_program=is_program, sources=sources, projects=[], assemblies=assemblies
    )
    files = {**sources, **assemblies, project: text, "nuget.config": render("dotnet/nuget.config.jinja")}
    return find_sdk().build(files, project)


def _build_cases(language: DotNetSource, bindings: Files, programs: Sequence[Program]) -> tuple[Files, dict[int, str]]:
    """The assembly of the programs that compile, and the compiler's message for each that does not."""
    numbers = range(len(programs))
    groups: list[Sequence[int]] = [numbers[start : start + _CASES_A_FILE] for start in numbers[::_CASES_A_FILE]]
    errors: dict[int, str] = {}
    while groups:
        files = {f"Case{group[0]}.{language.extension}": group for group in groups}
        sources = {
            name: language.frame(f"{language.name}/cases.jinja", {f"Case{case}": programs[case] for case in group})
            for name, group in files.items()
        }
        try:
            return build_against(language, bindings, sources, _CASES), errors
        except CompileError as error:
            if error.by_file.keys().isdisjoint(files):
                return {}, dict.fromkeys(numbers, str(error)) | errors
            # A file with an error is tried again as a file for each case, so that an error names its case.
            groups = []
            for name, group in files.items():
                if name not in error.by_file:
                    groups.append(group)
                elif len(group) > 1:
                    groups += [[case] for case in group]
                else:
                    errors[group[0]] = error.by_file[name]
    return {}, errors
