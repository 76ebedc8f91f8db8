"""The reference site, and the Sphinx extension: `extensions = ["opdoc.docs"]`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from opdoc.conformance.results import Results
from opdoc.languages.base import Context
from opdoc.memory import seldom_collecting

if TYPE_CHECKING:
    from sphinx.application import Sphinx
    from sphinx.util.typing import ExtensionMetadata


def build_site(
    context: Context,
    folder: Path,
    results: Sequence[Results] = (),
    *,
    title: str | None = None,
    logo: Path | None = None,
    cases: Sequence[Path] = (),
) -> None:
    """Writes the site into `folder`. `cases` are the user's files of cases, which supply examples."""
    with seldom_collecting():
        from opdoc.docs.build import write_site
        from opdoc.docs.site import Site

        write_site(Site(context, results, title=title, logo=logo, cases=cases), folder)


def setup(app: "Sphinx") -> "ExtensionMetadata":
    from opdoc.docs.domain import register

    return register(app)
