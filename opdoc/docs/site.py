"""Everything that the pages are made from, gathered once."""

import contextlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from markupsafe import Markup

from opdoc import __version__
from opdoc.conformance.results import EVIDENCE, Results
from opdoc.docs.faults import listed_faults
from opdoc.docs.history import History
from opdoc.docs.marks import STATES
from opdoc.docs.prose import Prose
from opdoc.docs.support import Support
from opdoc.errors import OpdocError
from opdoc.inputs import MEGABYTE, read_bytes
from opdoc.languages import LANGUAGES, language
from opdoc.languages.base import Context
from opdoc.model.devices import DEVICES
from opdoc.registry import Registry
from opdoc.registry.families import Family, families_of, relatives_of
from opdoc.registry.kernels import Kernels, kernels_for, recorded_kernels, tpu_kernels
from opdoc.registry.python_api import PythonApi, installed_python_api
from opdoc.text.identifiers import op_identifiers

_LOGO_TYPES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp")
_TAKEN_FILE_NAMES = ("index", "con", "prn", "aux", "nul")  # All but the first are devices on Windows.
_MOST_PYTHON_NAMES = 8
_NO_PYTHON_API = PythonApi({}, {}, {}, [], {})


class Site:
    def __init__(
        self,
        context: Context,
        results: Sequence[Results] = (),
        *,
        title: str | None = None,
        logo: Path | None = None,
        cases: Sequence[Path] = (),
    ) -> None:
        self.context = context
        self.registry = registry = context.registry
        self.runs = results
        self.case_files = cases
        # An argument that the locale could not decode arrives as surrogates.
        self.title = (title or _default_title(registry)).encode(errors="surrogateescape").decode(errors="replace")
        self.logo = f"_static/logo{logo.suffix.lower() if logo else '.svg'}"
        self.own_files = {self.logo: read_logo(logo)} if logo else {}
        self.languages = [language(name, context) for name in LANGUAGES]
        self.listed = listed_faults(registry)
        self.support = Support(results, _kernels_by_device(registry), self.listed.rows)
        self.history = History(registry)

        self.python_api = _python_api(registry)
        self.family_of = families_of(registry)
        self.relatives = relatives_of(registry)

        # File systems may ignore case. An op's address does not depend on which others are selected.
        stems = op_identifiers(registry.whole, _TAKEN_FILE_NAMES, ignore_case=True)
        self.pages = {name: f"ops/{stem}" for name, stem in stems.items() if name in registry}

    @cached_property
    def families(self) -> dict[Family, list[str]]:
        members = defaultdict(list)
        for name, family in self.family_of.items():
            members[family].append(name)
        return {family: members[family] for family in sorted(members, key=lambda family: family.title.lower())}

    @cached_property
    def neighbours(self) -> dict[str, tuple[str, str]]:
        """The ops before and after each in its family; empty at either end."""
        return {
            name: (before, after)
            for names in self.families.values()
            for before, name, after in zip(["", *names], names, [*names[1:], ""], strict=False)
        }

    @cached_property
    def python_names(self) -> dict[str, list[str]]:
        api = self.python_api or _NO_PYTHON_API
        names = {op: own[:_MOST_PYTHON_NAMES] for op, own in api.names.items()}
        return names | {op: [*names.get(op, ()), f"tf.raw_ops.{op}"] for op in api.raw_ops}

    def link(self, name: str, shown: str | None = None, folder: str = "../ops/") -> Markup:
        """A link to an op from a page in any folder of the site; or just the text, if the op has no page."""
        content = Markup.escape(name) if shown is None else shown
        page = self.pages.get(name)
        return Markup(f'<a href="{folder}{page[4:]}.html">{content}</a>' if page else content)

    def prose(self, op: str) -> Prose:
        """For the page of `op`, where its own name and those of its members are not links."""
        own = self.registry[op].attrs_by_name if op in self.registry else {}

        def link(name: str, shown: str) -> str:
            target = name if name in self.pages else self._ops_by_python_name.get(name)
            if not target or target == op or name in own:
                return shown
            # In running text, "the TensorArray" means the thing, and not the long-removed op of that name.
            return shown if shown == name and self.registry[target].is_removed else str(self.link(target, shown, ""))

        return Prose(link)

    def render(self, template: str, page: str, **variables: object) -> str:
        root = "../" * page.count("/")
        return self.context.templates.render(f"site/{template}", **self._variables, page=page, root=root, **variables)

    @cached_property
    def _variables(self) -> dict[str, object]:
        navigation = {"ops/index": "All ops", "families/index": "Families", "conformance": "Conformance"}
        navigation |= {"faults": "Faults"}
        navigation |= {"releases/index": "Releases"} if self.history.changes else {}
        return {
            "site": self,
            "languages": self.languages,
            "language_names": " ".join(LANGUAGES),
            "language_titles": {one.name: one.title for one in self.languages},
            "device_titles": {name: device.title for name, device in DEVICES.items()},
            "claims": {name: device.claim for name, device in DEVICES.items()},
            "evidence": {kind: kind for kind in EVIDENCE},
            "devices": self.support.devices,
            "lowering_devices": [name for name in self.support.devices if DEVICES[name].only_lowers],
            "states": STATES,
            "navigation": navigation | {"start": "Get started"},
            "credit": self.registry.prose_credit,
            "opdoc_version": __version__,
            "tested_versions": ", ".join(dict.fromkeys(run.tensorflow for run in self.runs if run.tensorflow)),
        }

    @cached_property
    def _ops_by_python_name(self) -> dict[str, str]:
        """Where a function can become several ops, the usual one stands for them."""
        api = self.python_api or _NO_PYTHON_API
        by_name = {
            name: op for name, (op, *_) in api.calls.items() if op in self.pages and name in api.names.get(op, ())
        }
        return by_name | {f"tf.raw_ops.{op}": op for op in self.pages}


def _default_title(registry: Registry) -> str:
    if registry.libraries:
        return f"{registry.libraries_name.partition('.')[0] or 'Custom'} ops"
    return "TensorFlow ops"


def _python_api(registry: Registry) -> PythonApi | None:
    """The installed Python package says nothing true of custom ops, or of another release's."""
    if not registry.is_installed or registry.libraries:
        return None
    with contextlib.suppress(OpdocError):
        return installed_python_api()
    return _NO_PYTHON_API


def read_logo(path: Path) -> bytes:
    if path.suffix.lower() not in _LOGO_TYPES:
        raise OpdocError(f"{path}: not an image that browsers show. Give a file that ends in {', '.join(_LOGO_TYPES)}.")
    return read_bytes(path, "a logo", 8 * MEGABYTE)


def _kernels_by_device(registry: Registry) -> Mapping[str, Kernels]:
    kernels = kernels_for(registry) if registry.is_installed else recorded_kernels(registry)
    known = {name: kernels for name, device in DEVICES.items() if kernels and not device.uses_tpu_build}
    # A TPU's driver brings more kernels, so the recorded ones describe only what can be lowered without it.
    if registry.is_installed and not registry.libraries:
        known |= {name: tpu_kernels() for name, device in DEVICES.items() if device.only_lowers}
    return known
