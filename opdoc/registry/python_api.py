"""What TensorFlow's Python package adds to each op: public names and a gradient.

Its source is read, never imported. What a function builds by way of others is recorded in `CALLS`.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opdoc.cache import cached
from opdoc.registry.installed import installed_tensorflow
from opdoc.registry.wrappers import RAW_OP

_PUBLIC_IMPORT = re.compile(r"^from tensorflow\.([\w.]+) import (\w+)(?: as (\w+))? # line", re.MULTILINE)
_GRADIENT = re.compile(
    r"""\n@?(?:\w+\.)?(RegisterGradient|NotDifferentiable|NoGradient|no_gradient)\(\s*["'](\w+)["']"""
)
_FUNCTION = re.compile(r"\n(?:def |(?=\w+ = ))(\w+)(.*(?:\n+[ )].*)*)")  # Or an assignment that wraps one.
_NOT_CODE = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)
_USE = re.compile(r"(return\s+)?(?<![\w.])(?:(gen_\w+)\.(\w+)|(\w+)(?=\())")
_UNLISTED = re.compile(r"\.(compat|v2|raw_ops|__internal__|__operators__|numpy)\b")
_CALL_DEPTH = 3
_RARE = 4  # An op that no more functions build, and that has no namesake, is what they are there for.
_RESHAPING = {"Cast", "ExpandDims", "Squeeze"}

CALLS = Path(__file__).parent / "data" / "python-calls.tsv"


@dataclass(frozen=True)
class PythonApi:
    # For each op, the public functions that are there to build it: its wrappers and namesakes first.
    names: Mapping[str, list[str]]
    # The module that registers each op's gradient function; empty where the op is declared not differentiable.
    gradients: Mapping[str, str]
    modules: Mapping[str, str]  # The generated module that wraps each op, such as "math" for gen_math_ops.
    raw_ops: list[str]  # The ops in `tf.raw_ops`.
    calls: Mapping[str, list[str]]  # For each public name, the ops that it builds, the most telling first.


@cache
def installed_python_api() -> PythonApi:
    tensorflow = installed_tensorflow()
    key = f"python-api-{tensorflow.key(Path(__file__), CALLS)}"
    return PythonApi(**json.loads(cached(key, lambda: json.dumps(vars(_read(tensorflow.folder))).encode())))


def _read(folder: Path) -> PythonApi:
    sources = {
        ".".join(file.relative_to(folder).with_suffix("").parts): file.read_text(encoding="utf-8")
        for package in sorted(folder.iterdir())
        if package.name != "include"
        for file in sorted(package.glob("**/*.py"))
    }
    wrapped = {
        (module.rpartition(".")[2], function): op
        for module, source in sources.items()
        if ".gen_" in module
        for op, function in RAW_OP.findall(source)
    }
    gradients = {
        op: f"tensorflow.{module}" if how == "RegisterGradient" else ""
        for module, source in sources.items()
        for how, op in _GRADIENT.findall(source)
    }
    modules = {op: re.sub("^gen_|_ops?(_v2)?$", "", module) for (module, _), op in wrapped.items()}
    sources["_api.v2.__init__"] = (folder / "__init__.py").read_text(encoding="utf-8")
    raw_ops = [name for _, name, _ in _PUBLIC_IMPORT.findall(sources["_api.v2.raw_ops.__init__"])]
    names = _public_names(sources, wrapped)
    recorded = _recorded_calls({name for name, *_ in _exports(sources)})
    _add_recorded_names(names, recorded)
    calls = {name: [*(ops[0] for ops in ways), *(op for ops in ways for op in ops)] for name, ways in recorded.items()}
    for op in sorted(names, key=len):
        for name in names[op]:
            calls.setdefault(name, []).append(op)
    return PythonApi(names, gradients, modules, raw_ops, {name: [*dict.fromkeys(ops)] for name, ops in calls.items()})


def _recorded_calls(exported: Container[str]) -> dict[str, list[list[str]]]:
    """The ops of each way of calling a function or method, as tools/python_calls saw them."""
    rows = (line.split("\t") for line in CALLS.read_text(encoding="utf-8").splitlines() if not line.startswith("#"))
    return {
        name: [ops.split() for ops in ways]
        for names, *ways in rows
        for name in names.split()
        if name in exported or name.rpartition(".")[0] in exported
    }


def _add_recorded_names(names: dict[str, list[str]], recorded: Mapping[str, list[list[str]]]) -> None:
    """A function that puts several common ops together, as `tf.norm` does, stands for none of them."""
    builders = Counter(op for ways in {repr(ways): ways for ways in recorded.values()}.values() for op in ways[0])
    named = set(names)
    for name in sorted(recorded, key=lambda name: (len(name), name)):
        for op, *others in recorded[name]:
            is_reason = _RESHAPING.issuperset(others) or (op not in named and builders[op] <= _RARE)
            if (is_reason or is_named_alike(op, name)) and name not in names.get(op, ()):
                names.setdefault(op, []).append(name)


def _public_names(sources: Mapping[str, str], wrapped: Mapping[tuple[str, str], str]) -> dict[str, list[str]]:
    @cache
    def functions(module: str) -> dict[str, str]:
        return dict(_FUNCTION.findall(_NOT_CODE.sub("", sources.get(module, ""))))

    def reached(module: str, function: str, depth: int) -> Iterator[tuple[str, bool]]:
        """The ops that a function uses, itself or through its module, and whether it returns their result as it is."""
        for returned, wrappers, wrapper, helper in _USE.findall(functions(module)[function]):
            if (wrappers, wrapper) in wrapped:
                yield wrapped[wrappers, wrapper], bool(returned)
            elif depth and helper != function and helper in functions(module):
                yield from ((op, bool(returned) and also) for op, also in reached(module, helper, depth - 1))

    named_alike: dict[str, set[str]] = defaultdict(set)
    callers: dict[str, set[str]] = defaultdict(set)
    for name, module, function in _exports(sources):
        if op := wrapped.get((module.rpartition(".")[2], function)):
            named_alike[op].add(name)
        elif ".gen_" not in module and function in functions(module):
            for op, is_returned in reached(module, function, _CALL_DEPTH):
                if is_named_alike(op, name) or _stem(op) == _stem(function):
                    named_alike[op].add(name)
                elif is_returned:
                    callers[op].add(name)
    return {op: sorted(names, key=lambda name: (len(name), name)) for op, names in (callers | named_alike).items()}


def _exports(sources: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each name in TensorFlow 2's public API, with the module and the function behind it."""
    for package, source in sources.items():
        if package.startswith("_api.v2.") and not _UNLISTED.search(package, len("_api.v2")):
            prefix = "tf" + package.removeprefix("_api.v2").removesuffix(".__init__")
            for module, function, alias in _PUBLIC_IMPORT.findall(source):
                yield f"{prefix}.{alias or function}", module, function


def is_named_alike(op: str, name: str) -> bool:
    return _stem(op) in (_stem(name.rpartition(".")[2]), _stem(name.removeprefix("tf.")))


def _stem(name: str) -> str:
    """What `tf.reduce_sum` shares with `Sum`, and `top_k` with `TopKV2`."""
    return re.sub(r"^reduce|[_.]|v\d$", "", name.lower())
