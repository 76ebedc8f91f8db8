"""The Sphinx extension of site/, which adds the whole reference to a project.

A source file for each op would take Sphinx ten times as long, so the pages are handed over finished.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder
from sphinx.environment import BuildEnvironment
from sphinx.util.typing import ExtensionMetadata

from opdoc import __version__
from opdoc.docs.domain import OpDomain, context_of
from opdoc.docs.op_page import OpPages
from opdoc.docs.prose import plain_text
from opdoc.docs.reference import Reference
from opdoc.docs.site import Site

_FINISHED = "finished"  # The variable that the theme's one template prints.
_references: WeakKeyDictionary[Sphinx, Reference] = WeakKeyDictionary()


class MemoryBuilder(StandaloneHTMLBuilder):
    """Keeps finished pages in `files`, so that they go to disk once, and only if they have changed."""

    name = "opdoc"

    def init(self) -> None:
        super().init()
        self.files: dict[str, bytes] = {}

    def handle_page(self, pagename: str, addctx: dict[str, Any], *arguments: Any, **options: Any) -> None:
        if _FINISHED in addctx:
            self.files[pagename + self.out_suffix] = addctx[_FINISHED]
        else:
            super().handle_page(pagename, addctx, *arguments, **options)


def attach(app: Sphinx, reference: Reference) -> None:
    _references[app] = reference


def _reference(app: Sphinx) -> Reference:
    """Under plain `sphinx-build`, the ops come from conf.py."""
    if app not in _references:
        op_pages = OpPages(Site(context_of(app.config)))
        attach(app, Reference(op_pages, map(op_pages, op_pages.site.registry)))
    return _references[app]


def _drop_sphinx_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def _list_ops(app: Sphinx, env: BuildEnvironment) -> None:
    site = _reference(app).site
    app.config.project, app.config.version = site.title, site.registry.tensorflow
    domain = env.get_domain(OpDomain.name)
    assert isinstance(domain, OpDomain)
    domain.targets.update({name: (page, "") for name, page in site.pages.items()})


def _add_site_layout(
    app: Sphinx, name: str, template: str, context: dict[str, Any], tree: nodes.document | None
) -> None:
    if _FINISHED not in context:
        context[_FINISHED] = _reference(app).document(name, plain_text(context["title"]), context["body"]).encode()


def _collect_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, bytes], str]]:
    return ((name, {_FINISHED: page}, "page.html") for name, page in _reference(app).pages())


def _write_assets(app: Sphinx, error: Exception | None) -> None:
    for name, data in _reference(app).assets().items() if error is None else ():
        path = Path(app.outdir, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.setup_extension("opdoc.docs")
    app.add_builder(MemoryBuilder)
    app.connect("builder-inited", _drop_sphinx_search)
    app.connect("env-updated", _list_ops)
    app.connect("html-page-context", _add_site_layout)
    app.connect("html-collect-pages", _collect_pages)
    app.connect("build-finished", _write_assets)
    return {"version": __version__, "parallel_read_safe": True}
