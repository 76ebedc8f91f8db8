"""Reading built pages without a browser."""

import html
import posixpath
import re
from urllib.parse import unquote, urlsplit

SAMPLE_OPS = ("MatMul", "Cumsum", "Round")
THOROUGH_OPS = ("Max", "Neg", "RandomUniform")
PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 800}


def text_of(fragment):
    return html.unescape(re.sub("<[^>]*>", "", fragment))


def read(site, page):
    return (site / page).read_text(encoding="utf-8")


def code_blocks(page, kind):
    """The text of each language's signature or example."""
    blocks = re.findall(rf'(?s)<figure class="code {kind}" data-for="(\w+)">.*?<code>(.*?)</code>', page)
    return {language: text_of(code) for language, code in blocks}


def marks(page, dtype):
    """The states in the support table's row for `dtype`, from left to right."""
    table = re.search(r'(?s)<table class="support">.*?</table>', page)[0]
    row = next(row for row in table.split("<tr")[2:] if f"<code>{dtype}</code>" in row)
    return re.findall(r'class="mark (\w+)"', row)


def rows_shown(page):
    """The ops in a browser's table, in order."""
    return page.evaluate("[...document.querySelectorAll('tbody tr:not([hidden]) th a')].map(a => a.textContent)")


def dead_links(site):
    pages = {file.relative_to(site).as_posix(): file for file in site.rglob("*") if file.is_file()}
    texts = {name: file.read_text(encoding="utf-8") for name, file in pages.items() if name.endswith(".html")}
    dead = []
    for name, text in texts.items():
        for link in set(re.findall(r'<(?:a|link|script|img)\b[^>]*? (?:href|src)="([^"]*)"', text)):
            address = urlsplit(html.unescape(link))
            if address.scheme in ("http", "https"):
                continue
            path = unquote(address.path)
            target = posixpath.normpath(posixpath.join(posixpath.dirname(name), path)) if path else name
            if target not in pages or (
                address.fragment and f' id="{html.escape(address.fragment)}"' not in texts[target]
            ):
                dead.append((name, link))
    return dead
