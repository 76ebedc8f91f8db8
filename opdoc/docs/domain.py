"""The `tf` domain, for any Sphinx project: `.. tf:op:: MatMul` embeds an op, and :tf:op:`MatMul` links to one."""

import re
from collections.abc import Iterator, Set
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.config import Config
from sphinx.domains import Domain, ObjType
from sphinx.environment import BuildEnvironment
from sphinx.roles import XRefRole
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode
from sphinx.util.typing import ExtensionMetadata

from opdoc import __version__
from opdoc.docs.embedding import embedded_op
from opdoc.errors import OpdocError
from opdoc.languages import LANGUAGES, language
from opdoc.languages.base import Context
from opdoc.registry import Source, load_registry
from opdoc.registry.sources import INSTALLED

_logger = logging.getLogger(__name__)


def context_of(config: Config) -> Context:
    return _context(Source(config.opdoc_ops, tuple(config.opdoc_libraries), tuple(config.opdoc_api_defs)))


@cache
def _context(source: Source) -> Context:
    return Context(load_registry(source))


def _language_list(text: str) -> list[str]:
    return [directives.choice(name, LANGUAGES) for name in re.findall(r"[^,\s]+", text or "")]


class OpDirective(SphinxDirective):
    required_arguments = 1
    has_content = True
    option_spec: ClassVar = {"languages": _language_list, "no-index": directives.flag}

    def run(self) -> list[nodes.Node]:
        try:
            context = context_of(self.config)
            op = context.registry.find(self.arguments[0])
            names = self.options.get("languages") or _language_list(",".join(self.config.opdoc_languages))
        except (OpdocError, ValueError) as error:
            _logger.warning("%s", error, location=self.get_location(), type="opdoc")
            return []
        for file in context.registry.libraries:
            self.env.note_dependency(str(file))
        if self.config.opdoc_ops and Path(self.config.opdoc_ops).is_file():
            self.env.note_dependency(self.config.opdoc_ops)

        heading = addnodes.desc_signature("", "", addnodes.desc_name(op.name, op.name))
        content = addnodes.desc_content("", *embedded_op(op, context, [language(name, context) for name in names]))
        content += self.parse_content_to_nodes()
        found: list[nodes.Node] = [addnodes.desc("", heading, content, domain="tf", objtype="op", classes=["tf", "op"])]
        targets = self.env.domaindata["tf"]["targets"]
        if "no-index" not in self.options and op.name not in targets:
            anchor = f"tf-op-{op.name.replace('>', '.')}"
            heading["ids"].append(anchor)
            targets[op.name] = (self.env.docname, anchor)
            found.insert(0, addnodes.index(entries=[("single", f"{op.name} (TensorFlow op)", anchor, "", None)]))
        return found


class OpDomain(Domain):
    name = "tf"
    label = "TensorFlow"
    object_types: ClassVar = {"op": ObjType("op", "op")}
    directives: ClassVar = {"op": OpDirective}
    roles: ClassVar = {"op": XRefRole(warn_dangling=True)}
    initial_data: ClassVar = {"targets": {}}

    @property
    def targets(self) -> dict[str, tuple[str, str]]:
        """Each op's document and anchor."""
        targets: dict[str, tuple[str, str]] = self.data["targets"]
        return targets

    def clear_doc(self, docname: str) -> None:
        self.data["targets"] = {name: target for name, target in self.targets.items() if target[0] != docname}

    def merge_domaindata(self, docnames: Set[str], otherdata: dict[str, Any]) -> None:
        self.targets.update({name: target for name, target in otherdata["targets"].items() if target[0] in docnames})

    def get_objects(self) -> Iterator[tuple[str, str, str, str, str, int]]:
        return ((name, name, "op", document, anchor, 1) for name, (document, anchor) in self.targets.items())

    def resolve_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        typ: str,
        target: str,
        node: addnodes.pending_xref,
        contnode: nodes.Element,
    ) -> nodes.reference | None:
        if target not in self.targets:
            return None
        return make_refnode(builder, fromdocname, *self.targets[target], contnode, target)

    def resolve_any_xref(
        self,
        env: BuildEnvironment,
        fromdocname: str,
        builder: Builder,
        target: str,
        node: addnodes.pending_xref,
        contnode: nodes.Element,
    ) -> list[tuple[str, nodes.reference]]:
        found = self.resolve_xref(env, fromdocname, builder, "op", target, node, contnode)
        return [("tf:op", found)] if found else []


def _leave_real_ops_unlinked(
    app: Sphinx, env: BuildEnvironment, node: addnodes.pending_xref, shown: nodes.Element
) -> nodes.Element | None:
    """An op that has no page to link to is no mistake. A misspelt name is, and Sphinx warns of it."""
    is_real = node.get("refdomain") == "tf" and node["reftarget"] in context_of(app.config).registry
    return shown if is_real else None


def _resolve_paths(app: Sphinx, config: Config) -> None:
    """Paths in conf.py are relative to it."""
    config.opdoc_libraries = [Path(app.confdir, path) for path in config.opdoc_libraries]
    api_defs = config.opdoc_api_defs or []
    api_defs = api_defs if isinstance(api_defs, list | tuple) else [api_defs]
    config.opdoc_api_defs = [Path("" if path == INSTALLED else app.confdir, path) for path in api_defs]
    if config.opdoc_ops and Path(app.confdir, config.opdoc_ops).is_file():
        config.opdoc_ops = str(Path(app.confdir, config.opdoc_ops))


def register(app: Sphinx) -> ExtensionMetadata:
    app.add_domain(OpDomain)
    app.add_config_value("opdoc_ops", None, "env", (str, type(None)))
    app.add_config_value("opdoc_libraries", [], "env", (list, tuple))
    app.add_config_value("opdoc_api_defs", None, "env", (list, tuple, str, type(Path()), type(None)))
    app.add_config_value("opdoc_languages", list(LANGUAGES), "env", (list, tuple))
    app.connect("config-inited", _resolve_paths)
    app.connect("missing-reference", _leave_real_ops_unlinked, priority=900)  # After intersphinx.
    return {"version": __version__, "env_version": 1, "parallel_read_safe": True, "parallel_write_safe": True}
