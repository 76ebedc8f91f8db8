"""Previewing a site."""

import contextlib
import functools
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import BinaryIO

from opdoc.errors import OpdocError
from opdoc.output import is_generated


class _Handler(SimpleHTTPRequestHandler):
    """Serves only what opdoc wrote: the folder may be someone's project, with files that are not for a browser."""

    def send_head(self) -> BinaryIO | None:
        path = Path(self.translate_path(self.path))
        name = (path / "index.html" if path.is_dir() else path).relative_to(self.directory).as_posix()
        if not is_generated(Path(self.directory), name):
            self.send_error(404)
            return None
        return super().send_head()

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def serve(folder: Path, port: int) -> None:
    """Serves `folder` on loopback until interrupted. Port 0 takes any that is free."""
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), functools.partial(_Handler, directory=str(folder.resolve())))
    except OSError as error:
        raise OpdocError(f"cannot serve on port {port}: {error.strerror}. Choose another with --port.") from None
    with server, contextlib.suppress(KeyboardInterrupt):
        print(f"Serving http://127.0.0.1:{server.server_port}/ (Ctrl+C stops)", flush=True)
        server.serve_forever()
