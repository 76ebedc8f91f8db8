"""Grouping ops as a reader would look for them. An OpDef names no family, so its name and module decide."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from opdoc.errors import OpdocError
from opdoc.registry.catalog import Registry
from opdoc.registry.python_api import installed_python_api
from opdoc.text.identifiers import unique_names


@dataclass(frozen=True)
class Family:
    slug: str
    title: str
    about: str


# Title, description, the wrapper modules whose ops belong, and a pattern for names that belong whatever their module.
# The first pattern that matches decides.
_RULES = (
    ("TPU embeddings", "Embedding tables, their optimizers and SparseCore.", "",
     "TPUEmbedding|Dedup|SparseCore|^XlaSparse|Minibatch|CooTensor|GlobalIterId|GlobalCoreArray|GetTpuTaskId"),
    ("TPU", "Replication, compilation, infeed and outfeed.", "tpu tpu_partition",
     "TPU|^TopK(With)?Unique|^MakeUnique|^KthOrder"),
    ("XLA", "The compiler's own operations.", "xla mlir_passthrough", "Xla"),
    ("RISC", "An experimental minimal op set.", "", "^Risc"),
    ("Datasets", "The sources, transformations and iterators of tf.data.", "dataset experimental_dataset optional",
     r"(?<!From)Dataset(V\d)?$"),
    ("Quantization", "Quantized kernels, ranges and fake quantization.", "uniform_quant",
     "[Qq]uantiz|FakeQuant|^Calibration|^CustomAggregator|^StochasticCast"),
    ("Strings", "Splitting, joining, matching and Unicode.", "string user", "^UnsortedSegmentJoin"),
    ("Ragged tensors", "Tensors whose rows differ in length.", "", "^Ragged"),
    ("Reductions", "Sums, extremes, scans, segments and counts.", "count",
     "^(All|Any|Arg(Max|Min)|Max|Min|Mean|Prod|Sum|EuclideanNorm|Cum.*|HistogramFixedWidth)$|Segment|Bincount"),
    ("Linear algebra", "Matrix products, decompositions and solvers.", "linalg",
     "^(Batch|Sparse)?MatMul|^(Batch)?Matrix|^Diag|^Cross$"),
    ("Sparse tensors", "Coordinate and CSR formats, and sets.", "sparse sparse_csr_matrix set", ""),
    ("Convolution and pooling", "Sliding windows, and their gradients.", "", "Conv(?!ert)|Pool(?!Handle)|^Dilation"),
    ("Neural networks", "Activations, normalization, losses and recurrent cells.", "nn rnn cudnn_rnn ctc", ""),
    ("Math", "Elementwise arithmetic, comparisons and special functions.", "math special_math bitwise", ""),
    ("Arrays", "Making, reshaping, slicing, joining and searching tensors.", "array manip",
     "^(Parallel)?Dynamic(Partition|Stitch)|^HostConst|^(Approx)?TopK|^NthElement"),
    ("Tensor lists", "Lists, arrays, stacks and maps of tensors.", "list map composite_tensor", "^TensorArray|^Stack"),
    ("Queues", "Queues, staging areas, barriers, accumulators and batching.", "data_flow batch", ""),
    ("Variables", "Mutable state: reading, assigning and scattering.", "state resource_variable",
     "StridedSliceAssign|SessionTensor|SessionHandle"),
    ("Optimizers", "One step of a training algorithm.", "training sdca", ""),
    ("Control flow", "Conditions, loops and function calls.", "control_flow functional script", "^Assert$"),
    ("Random", "Stateful and stateless sampling.",
     "random stateful_random stateless_random random_index_shuffle candidate_sampling", "^SobolSample"),
    ("Images", "Decoding, resizing, colour and bounding boxes.", "image", "^ExtractImagePatches"),
    ("Signals and audio", "Fourier transforms, spectrograms and WAV files.", "spectral audio", ""),
    ("Parsing", "Examples, CSV, raw bytes and protocol buffers.", "parsing decode_proto encode_proto", ""),
    ("Lookup tables", "Hash tables and their initializers.", "lookup", "^InitializeTable"),
    ("Files", "Readers, checkpoints and the file system.", "io checkpoint filesystem", "^RecordInput"),
    ("Summaries and debugging", "Logging, printing, checking and watching tensors.", "summary logging debug",
     "^DumpTensor|^CheckNumerics|^DebugGradient"),
    ("Distribution", "Collectives, meshes and remote calls.",
     "collective nccl dtensor rpc sendrecv sync check_preemption", "^DTensor"),
    ("Classical models", "Boosted trees, clustering and word vectors.", "boosted_trees clustering",
     "^(Skipgram|NegTrain|IsotonicRegression)$"),
)  # fmt: skip
_OTHER = Family("other", "Other ops", "Ops that belong to no other family.")
_VARIANT = re.compile(
    r"^(Batch|Experimental|Quantized|Ref|Resource|Sparse|Stateless)+(?=[A-Z])|(Grad(ient)?|Backprop(Input|Filter)?|[Vv]\d+)+$"
)


def families_of(registry: Registry) -> dict[str, Family]:
    """Each op's family. A custom op goes by its library."""
    if registry.libraries:
        names = [library.name for library in registry.libraries]
        slugs = unique_names(map(_slug, names), ["index"])
        by_library = {
            library: Family(slug, library.name, "The ops that this library registers.")
            for library, slug in zip(registry.libraries, slugs, strict=True)
        }
        return {name: by_library[registry.origins[name]] for name in registry}
    modules = _wrapper_modules(registry)
    families = [Family(_slug(title), title, about) for title, about, *_ in _RULES]
    by_module = {module: family for family, rule in zip(families, _RULES, strict=True) for module in rule[2].split()}
    patterns = [(re.compile(rule[3]), family) for family, rule in zip(families, _RULES, strict=True) if rule[3]]
    return {
        name: next((family for pattern, family in patterns if pattern.search(name)), None)
        or by_module.get(modules.get(name, ""), _OTHER)
        for name in registry
    }


def relatives_of(names: Iterable[str]) -> dict[str, list[str]]:
    """For each op, all that differ from it only as versions, gradients or variants do, itself among them."""
    by_stem: dict[str, list[str]] = defaultdict(list)
    for name in names:
        by_stem[_VARIANT.sub("", name)].append(name)
    return {name: group for group in by_stem.values() for name in group}


def _wrapper_modules(registry: Registry) -> Mapping[str, str]:
    """The Python module of each op in the installed TensorFlow, which serves to group another release's ops too."""
    if registry.tensorflow:
        with contextlib.suppress(OpdocError):
            return installed_python_api().modules
    return {}


def _slug(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", title.lower())) or "library"
