"""The testee for C#, VB and F#: one host, which calls an assembly of cases written in the language under test."""

import json
from collections.abc import Mapping
from dataclasses import replace

from opdoc.conformance.testees import Launch
from opdoc.conformance.testees.building import CompileError, Files, library_environment, testee_folder, without_bindings
from opdoc.conformance.testees.dotnet_sdk import find_sdk
from opdoc.languages.base import Language
from opdoc.languages.dotnet import DotNetLanguage
from opdoc.model.program import Program
from opdoc.registry import installed_registry

_HOST = "Host"
_CASES = "Cases"
_CASES_A_FILE = 100  # F# spends as long on starting a file as on compiling a case.


def check_toolchain() -> None:
    find_sdk()


def prepare(language: Language, programs: Mapping[str, Program]) -> Launch:
    assert isinstance(language, DotNetLanguage)
    sdk = find_sdk()
    classes = {case: f"Case{number}" for number, case in enumerate(programs)}
    try:
        bindings = build_bindings(language)
    except CompileError as error:
        return without_bindings(programs, error)

    built, broken = _build_cases(language, bindings, programs, classes)
    folder = testee_folder({**bindings, **built, "cases.json": json.dumps(classes)})
    environment = sdk.environment | library_environment(language)
    return Launch([str(sdk.executable), str(folder / f"{_HOST}.dll")], environment, broken)


def build_bindings(language: DotNetLanguage) -> Files:
    """The host, and the assemblies that a user gets. They have every op, so that any selection can share them."""
    context = replace(language.context, registry=language.context.registry.whole)
    contexts = {"bindings": context}
    if language.libraries:
        contexts["standard"] = replace(context, registry=installed_registry(), namespace=None)
    sources: dict[str, str] = {}
    projects = []
    for folder, each in contexts.items():
        binding = type(language)(each)
        sources |= {f"{folder}/{name}": text for name, text in binding.project()}
        projects.append(f"../{folder}/{binding.project_file}")
    render = context.templates.render
    sources["nuget.config"] = render("dotnet/nuget.config.jinja")
    sources[f"host/{_HOST}.cs"] = render("dotnet/testee/host.jinja", namespace=language.runtime_namespace_in_csharp)
    sources[f"host/{_HOST}.csproj"] = render(
        "dotnet/testee/project.jinja", is_program=True, sources=[f"{_HOST}.cs"], projects=projects, assemblies=[]
    )
    return find_sdk().build(sources, f"host/{_HOST}.csproj")


def build_against(
    language: DotNetLanguage, bindings: Files, sources: Mapping[str, str], name: str, *, is_program: bool = False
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


def _build_cases(
    language: DotNetLanguage, bindings: Files, programs: Mapping[str, Program], classes: Mapping[str, str]
) -> tuple[Files, dict[str, str]]:
    """The assembly of the cases that compile, and the compiler's message for each that does not."""
    ids = list(programs)
    groups = [ids[start : start + _CASES_A_FILE] for start in range(0, len(ids), _CASES_A_FILE)]
    broken: dict[str, str] = {}
    while groups:
        files = {f"{classes[group[0]]}.{language.extension}": group for group in groups}
        sources = {
            name: language.frame(f"{language.name}/cases.jinja", {classes[case]: programs[case] for case in group})
            for name, group in files.items()
        }
        try:
            return build_against(language, bindings, sources, _CASES), broken
        except CompileError as error:
            if error.by_file.keys().isdisjoint(files):
                return {}, dict.fromkeys(ids, str(error)) | broken
            # A file with an error is tried again as a file for each case, so that an error names its case.
            groups = []
            for name, group in files.items():
                if name not in error.by_file:
                    groups.append(group)
                elif len(group) > 1:
                    groups += [[case] for case in group]
                else:
                    broken[group[0]] = error.by_file[name]
    return {}, broken
