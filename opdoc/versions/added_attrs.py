"""The attrs added since 2.12 that an older TensorFlow can ignore with no change to any result.

A test names all the others, so that each attr of a new release gets a decision.
"""

from opdoc.model import AttrValue

_GRADIENT_HINT = "it only tells XLA that an operand is a gradient"
_THREADS = "it only chooses which threads do the work"
_BATCHING = (
    *("low_priority_max_batch_size", "low_priority_batch_timeout_micros", "low_priority_allowed_batch_sizes"),
    *("low_priority_max_enqueued_batches", "mixed_priority_policy", "batch_padding_policy"),
    *("enable_priority_aware_batch_scheduler", "enable_priority_aware_batch_scheduler_resplit"),
    *("per_criticality_batch_timeout_micros", "enable_batching_task_lazy_cancellation", "num_warmup_batch_threads"),
)
HARMLESS = {
    "debug_name": "it only names the variable in error messages",
    **dict.fromkeys(("grad_a", "grad_b", "grad_x", "grad_y"), _GRADIENT_HINT),
    "sparse_gradient": "it only chooses the form of the op's gradient",
    "is_stateless": "it only lets the compiler reorder the op",
    "force_synchronous": _THREADS,
    "use_unbounded_threadpool": _THREADS,
    **dict.fromkeys(_BATCHING, "it only tunes how requests are gathered into batches"),
}


def why_harmless(attr: str, value: AttrValue | None) -> str:
    """Empty if ignoring this value may change a result. `attr` is one that TensorFlow added to a standard op."""
    if attr == "bad_indices_policy" and value in (b"DEFAULT", b"ERROR"):
        return "the CPU refuses bad indices there anyway"
    return HARMLESS.get(attr, "")
