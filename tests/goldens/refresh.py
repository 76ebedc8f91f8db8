"""What opdoc generates for a few awkward ops. To rewrite expected/, run `python -m tests.goldens.refresh`."""

import shutil
from pathlib import Path

from opdoc.cases import cases_by_op
from opdoc.docs.op_page import OpPages
from opdoc.docs.reference import Reference
from opdoc.docs.site import Site
from opdoc.languages import LANGUAGES, language
from opdoc.languages.base import Context
from opdoc.languages.templates import Templates
from opdoc.registry import Registry, Source, load_registry
from opdoc.shipped import TEMPLATES
from tests.support import AWKWARD

EXPECTED = Path(__file__).with_name("expected")
CASES = Path(__file__).with_name("cases.py")
OPS = ("Crowded", "EveryAttr", "Hostile", "Lab>Audio>Stretch", "Reserved")
LIBRARY = Path("/opt/acme/libacme.so")
CUSTOM_OP = "Lab>Audio>Stretch"


def generate(templates):
    """The text of each file, by its path under expected/."""
    registry = load_registry(Source(str(AWKWARD), only=OPS))
    cases = cases_by_op(registry, [CASES])
    programs = {case.id: case.build(registry.whole).program for op in OPS for case in cases[op]}
    custom_programs = {name: program for name, program in programs.items() if name.startswith(CUSTOM_OP)}
    files = {f"site/{name}.html": page for name, page in _site(Context(registry, templates))}
    for name in LANGUAGES:
        standard = dict(_language_files(language(name, Context(registry, templates)), programs))
        custom = dict(_language_files(language(name, _as_library(registry, templates)), custom_programs))
        files |= {f"{name}/{path}": text for path, text in standard.items()}
        files |= {f"{name}/custom/{path}": text for path, text in custom.items() if text != standard.get(path)}
    on_this_system = str(LIBRARY.absolute()).replace("\\", "\\\\")  # As a literal has it on Windows.
    return {path: text.replace(on_this_system, LIBRARY.as_posix()) for path, text in files.items()}


def _as_library(registry, templates):
    """One op as a custom op, which takes the other branch of most templates."""
    op_list = type(registry.op_list)(op=[registry.op_def(CUSTOM_OP)])
    custom = Registry(op_list, libraries=[LIBRARY], libraries_name=LIBRARY.name, origins={CUSTOM_OP: LIBRARY})
    return Context(custom, templates, namespace="Acme.Audio", package="com.acme.audio")


def _language_files(target, programs):
    ops = target.context.registry.values()
    yield "signatures.txt", _sections({op.name: target.signature(op) for op in ops})
    yield "pages.txt", _sections({op.name: f"{target.page_title(op)}\n\n{target.page_body(op)}" for op in ops})
    yield "examples.txt", _sections({name: target.example(program) for name, program in programs.items()})
    eager = {name: target.eager_example(program) for name, program in programs.items() if program.can_run_eagerly}
    if any(eager.values()):
        yield "eager-examples.txt", _sections(eager)
    yield from ((f"project/{path}", text) for path, text in target.project() if not _is_copied(path))


def _sections(texts):
    return "\n".join(f"==== {title}\n{text}\n" for title, text in texts.items())


def _is_copied(path):
    """Whether the file is part of a runtime, whose source is in the repository already."""
    inside = path.removeprefix("runtime/").removeprefix("src/main/java/org/tensorflow/")
    is_same_for_all_ops = "/_runtime/" in path or path.endswith(("/LICENSE", "runtime/Operators.cs"))
    is_same_for_all_ops |= "/BuiltInRules." in path
    return is_same_for_all_ops or any(TEMPLATES.glob(f"*/runtime/{inside}"))


def _site(context):
    op_pages = OpPages(Site(context, cases=[CASES]))
    reference = Reference(op_pages, map(op_pages, context.registry))
    yield from ((name, page.decode()) for name, page in reference.pages())
    yield from ((name, reference.document(name, name.title(), "")) for name in ("index", "start"))


if __name__ == "__main__":
    generated = generate(Templates())
    shutil.rmtree(EXPECTED, ignore_errors=True)
    for path, text in generated.items():
        (EXPECTED / path).parent.mkdir(parents=True, exist_ok=True)
        (EXPECTED / path).write_bytes(text.encode())
    print(f"Wrote {len(generated)} files in {EXPECTED}")
