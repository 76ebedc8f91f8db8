"""Running Sphinx on site/, and writing what it makes into the user's folder."""

import sys
import tempfile
from pathlib import Path

from opdoc.docs import parallel
from opdoc.docs.op_page import OpPages
from opdoc.docs.reference import Reference
from opdoc.docs.site import Site
from opdoc.output import check_folder, has_only_generated_files, write_folder
from opdoc.progress import status, track
from opdoc.shipped import SITE

_UNUSED = (".buildinfo", "pygments.css")  # Sphinx writes them for every project.


def write_site(site: Site, folder: Path) -> None:
    check_folder(folder, {})
    files = _render(site, "Pages", len(site.registry))
    changed = write_folder(folder, files)
    status(f"Site: {folder / 'index.html'} ({changed:,} of {len(files):,} files changed)")


def check_site(site: Site, folder: Path) -> None:
    """Refuses now what `write_site` would. Only the user's files or templates call for a rehearsal."""
    if not has_only_generated_files(folder) or site.context.templates.overrides:
        check_folder(folder, _render(site, "Trying the pages", None))


def _render(site: Site, label: str, total: int | None) -> dict[str, bytes]:
    op_pages = OpPages(site)
    with parallel.map_in_workers(op_pages, list(site.registry)) as rendered:
        return _run_sphinx(Reference(op_pages, track(rendered, label, total)))


def _run_sphinx(reference: Reference) -> dict[str, bytes]:
    # Imported only now, while the workers are busy.
    from sphinx.application import Sphinx
    from sphinx.errors import ExtensionError
    from sphinx.util.docutils import docutils_namespace, patch_docutils

    from opdoc.docs.site_extension import MemoryBuilder, attach

    with tempfile.TemporaryDirectory(prefix="opdoc-site-") as scratch, patch_docutils(SITE), docutils_namespace():
        built, doctrees = Path(scratch, "html"), Path(scratch, "doctrees")
        app = Sphinx(SITE, SITE, built, doctrees, MemoryBuilder.name, status=None, warning=sys.stderr)
        attach(app, reference)
        try:
            app.build()
        except ExtensionError as error:
            raise error.orig_exc or error from None  # Such as a fault in the user's template, with its line.
        assert isinstance(app.builder, MemoryBuilder)
        written = (file for file in sorted(built.rglob("*")) if file.is_file() and file.name not in _UNUSED)
        return {file.relative_to(built).as_posix(): file.read_bytes() for file in written} | app.builder.files
