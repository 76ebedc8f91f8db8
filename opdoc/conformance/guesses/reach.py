"""Whether a library could open a connection, for systems where `offline.py` cannot forbid that."""

import mmap
import re
from functools import cache
from pathlib import Path

from opdoc.conformance import offline
from opdoc.registry import Registry

# Functions that open a connection, or that could reach code which does. A linker may store a name as the end of
# a longer one.
_NETWORK = re.compile(
    rb"(socket|connectx?|getaddrinfo|gethostbyname|dlopen|popen|\0_?system|exec[lv]p?e?|posix_spawnp?)[\0@]"
    rb"|LoadLibrary|CreateProcess|grpc|curl_|HttpRequest"
)
_LINKED = re.compile(rb"(?i)[\0/]([\w+.-]+\.(?:so[.\d]*|dylib|dll|pyd|framework))(?=[\0/])")
_RUNTIMES = re.compile(
    r"(?i)(lib(c|m|dl|rt|pthread|gcc_s|gomp|stdc\+\+|c\+\+|c\+\+abi|System|tensorflow(_framework|_cc)?)\.|ld-"
    r"|kernel32|vcruntime|msvcp|ucrtbase|api-ms-win-crt|python3|_pywrap_tensorflow).*"
)


def why_not_run(op: str, registry: Registry) -> str:
    """Empty if a guess at the op may run."""
    if offline.is_available():
        return ""
    signs = (f"{path.name} has {sign}" for path in registry.libraries_for(op) if (sign := sign_of_network(path)))
    found = next(signs, "")
    return found and f"a guess might open a connection ({found}), and this system cannot forbid that"


@cache
def sign_of_network(library: Path) -> str:
    """A name in the library that shows it could. Any library that it links, beyond the runtimes, is such a sign."""
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if function := next((bytes(match[0]) for match in _NETWORK.finditer(content)), b""):
            return function.strip(b"\0@").decode()
        linked = [name.decode() for name in _LINKED.findall(content)]
    return next((name for name in linked if name != library.name and not _RUNTIMES.fullmatch(name)), "")
