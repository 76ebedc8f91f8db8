"""The testee for C#, VB and F#: one host, which calls an assembly of cases written in the language under test."""

import atexit
import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from opdoc.conformance.testees import Launch
from opdoc.conformance.testees.dotnet_sdk import CompileError, Files, find_sdk, write_files
from opdoc.languages.base import Language
from opdoc.languages.dotnet import DotNetLanguage
from opdoc.model.program import Program
from opdoc.registry import installed_registry

_HOST = "Host"
_CASES = "Cases"


def check_toolchain() -> None:
    find_sdk()


def prepare(language: Language, programs: Mapping[str, Program]) -> Launch:
    assert isinstance(language, DotNetLanguage)
    sdk = find_sdk()
    classes = {case: f"Case{number}" for number, case in enumerate(programs)}
    try:
        bindings = build_bindings(language)
    except CompileError as error:
        # No case will be requested, so the command need only be harmless.
        return Launch([str(sdk.executable)], broken=dict.fromkeys(programs, f"in the bindings, {error}"))

    # A file for each case, so that an error names its case and cannot spill into the next.
    sources = {case: _source(language, classes[case], program) for case, program in programs.items()}
    broken: dict[str, str] = {}
    built: Files = {}
    while sources and not built:
        files = {f"{classes[case]}.{language.extension}": case for case in sources}
        try:
            built = build_against(language, bindings, {name: sources[case] for name, case in files.items()}, _CASES)
        except CompileError as error:
            blamed = {files[name]: message for name, message in error.by_file.items() if name in files}
            broken |= blamed or dict.fromkeys(sources, str(error))
            sources = {case: source for case, source in sources.items() if case not in broken}

    folder = Path(tempfile.mkdtemp(prefix="opdoc-testee-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    write_files(folder, {**bindings, **built, "cases.json": json.dumps(classes)})
    libraries = os.pathsep.join(str(library.absolute().parent) for library in language.context.registry.libraries)
    environment = sdk.environment | {"TENSORFLOW_OP_LIBRARY_PATH": libraries}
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


def _source(language: DotNetLanguage, class_name: str, program: Program) -> str:
    return language.frame(f"{language.name}/case.jinja", program, class_name=class_name)
