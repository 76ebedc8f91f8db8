"""The whole reference: the ops' pages, and the overviews that are made from them."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from markupsafe import Markup

from opdoc.docs.dashboard import Dashboard
from opdoc.docs.examples import Example
from opdoc.docs.first_steps import first_commands
from opdoc.docs.highlight import highlight
from opdoc.docs.op_page import Entry, OpPages
from opdoc.docs.overviews import overview_pages
from opdoc.docs.prose import Prose
from opdoc.docs.search_index import search_index
from opdoc.docs.site import Site

_FEATURED = "MatMul"
_POPULAR = ("MatMul", "Conv2D", "ConcatV2", "GatherV2", "StridedSlice", "If")


class Reference:
    def __init__(self, op_pages: OpPages, rendered: Iterable[tuple[bytes, Entry]]) -> None:
        """`rendered` is what `op_pages` gives for each op. It is read only when it is needed."""
        self.site: Site = op_pages.site
        self._op_pages = op_pages
        self._rendered = rendered

    def document(self, name: str, title: str, body: str) -> str:
        """A page that Sphinx made from a source file in site/."""
        template = {"index": "landing.html", "start": "start.html"}.get(name, "document.html")
        return self.site.render(template, name, title=title, body=Markup(body), **self._introduction)

    def pages(self) -> Iterator[tuple[str, bytes]]:
        """The name and HTML of every page that has no source file."""
        site = self.site
        yield from ((site.pages[entry.name], page) for page, entry in self._ops)
        for name, page in overview_pages(site, self._entries, self._dashboard):
            yield name, page.encode(errors="replace")

    def assets(self) -> dict[str, bytes]:
        """Files that go beside, or in place of, the theme's static ones."""
        site = self.site
        overrides = site.context.templates.overrides
        static = overrides / "site" / "static" if overrides else None
        users = [file for file in sorted(static.rglob("*")) if file.is_file()] if static else []
        return {
            "_static/search-index.js": search_index(site, self._entries).encode(),
            "_static/languages.css": site.render("languages.css", "").encode(),
            **{f"_static/{file.relative_to(static).as_posix()}": file.read_bytes() for file in users if static},
            **site.own_files,
        }

    @cached_property
    def _ops(self) -> list[tuple[bytes, Entry]]:
        return list(self._rendered)

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {entry.name: entry for _, entry in self._ops}

    @cached_property
    def _dashboard(self) -> Dashboard:
        return Dashboard(self.site, self._entries)

    @cached_property
    def _introduction(self) -> dict[str, object]:
        site = self.site
        featured, example = self._featured()
        *titles, last_title = (one.title for one in site.languages)
        return {
            "dashboard": self._dashboard,
            "featured": featured,
            "example": example,
            "signatures": [
                (one, highlight(one.signature(site.registry[featured]), one.lexer)) for one in site.languages
            ],
            "every_language": f"{', '.join(titles)} and {last_title}",
            "popular": [name for name in _POPULAR if name in site.registry],
            "commands": {one.name: first_commands(one) for one in site.languages},
            "requirements": {one.name: Prose().line(one.requirements()) for one in site.languages},
        }

    def _featured(self) -> tuple[str, Example | None]:
        names = [_FEATURED] if _FEATURED in self.site.registry else list(self.site.registry)
        for name in names[:50]:
            if example := self._op_pages.examples.of(name, self.site.support.results.get(name, ())):
                return name, example
        return names[0], None
