"""Gradient-boosted trees. The ops are still registered, but their kernels have left TensorFlow."""

from collections import defaultdict
from typing import Any

from opdoc.cases.helpers.no_kernel import NO_KERNEL, build
from opdoc.cases.kit import Builder, case

EXAMPLES, SPLITS, BUCKETS = 6, 3, 4
HISTOGRAM = {"max_splits": SPLITS, "num_buckets": BUCKETS}
ONE_LOGIT = {"logits_dimension": 1}
ATTRS: dict[str, dict[str, Any]] = {
    "AggregateStats": HISTOGRAM,
    "Bucketize": {},
    "CalculateBestFeatureSplit": ONE_LOGIT,
    "CalculateBestFeatureSplitV2": ONE_LOGIT,
    "CalculateBestGainsPerFeature": {"max_splits": SPLITS},
    "CenterBias": {},
    "CreateEnsemble": {},
    "CreateQuantileStreamResource": {},
    "DeserializeEnsemble": {},
    "EnsembleResourceHandleOp": {"shared_name": "ensemble"},
    "ExampleDebugOutputs": ONE_LOGIT,
    "FlushQuantileSummaries": {"num_features": 1},
    "GetEnsembleStates": {},
    "MakeQuantileSummaries": {},
    "Predict": ONE_LOGIT,
    "QuantileStreamResourceAddSummaries": {},
    "QuantileStreamResourceDeserialize": {},
    "QuantileStreamResourceFlush": {},
    "QuantileStreamResourceGetBucketBoundaries": {"num_features": 1},
    "QuantileStreamResourceHandleOp": {"shared_name": "quantiles"},
    "SerializeEnsemble": {},
    "SparseAggregateStats": HISTOGRAM,
    "SparseCalculateBestFeatureSplit": ONE_LOGIT,
    "TrainingPredict": ONE_LOGIT,
    "UpdateEnsemble": {"pruning_mode": 0},
    "UpdateEnsembleV2": {},
}
HANDLES = {
    "tree_ensemble_handle": "BoostedTreesEnsembleResourceHandleOp",
    "quantile_stream_resource_handle": "BoostedTreesQuantileStreamResourceHandleOp",
}
# Any other input is a scalar.
SHAPES = {
    **{name: [EXAMPLES] for name in ("node_ids", "cached_tree_ids", "cached_node_ids", "example_weights")},
    **{name: [EXAMPLES] for name in ("float_values", "feature_values", "gains", "thresholds", "dimension_ids")},
    **{name: [EXAMPLES, 1] for name in ("gradients", "hessians", "feature", "bucketized_features")},
    **{name: [EXAMPLES, 1] for name in ("left_node_contribs", "right_node_contribs")},
    **{name: [1, 1] for name in ("mean_gradients", "mean_hessians")},
    **{name: [1] for name in ("feature_ids", "candidate_feature_ids", "split_types")},
    **{name: [SPLITS, 1, BUCKETS, 2] for name in ("stats_summary", "stats_summaries_list")},
    "stats_summary_list": [SPLITS, BUCKETS, 2],
    "stats_summary_indices": [EXAMPLES, 4],
    "stats_summary_values": [EXAMPLES],
    "stats_summary_shape": [4],
    "summaries": [BUCKETS, 4],
    "bucket_boundaries": [BUCKETS - 1],
    "feature_indices": [EXAMPLES, 2],
    "feature_shape": [2],
    "node_id_range": [2],
}
OWN_SHAPES: dict[str, dict[str, list[int]]] = {
    "BoostedTreesUpdateEnsembleV2": {"feature_ids": [EXAMPLES], "split_types": [EXAMPLES]},
    "BoostedTreesQuantileStreamResourceDeserialize": {"bucket_boundaries": []},  # Its shape function insists.
}


@case(
    {f"BoostedTrees{name}": attrs for name, attrs in ATTRS.items()},
    {"IsBoostedTreesEnsembleInitialized": {}, "IsBoostedTreesQuantileStreamResourceInitialized": {}},
    not_run=NO_KERNEL,
)
def with_one_feature(g: Builder, attrs: dict[str, Any]) -> None:
    handles = {arg.name: g.call(HANDLES[arg.name]) for arg in g.ops[g.op_name].inputs if arg.name in HANDLES}
    build(g, defaultdict(list, SHAPES | OWN_SHAPES.get(g.op_name, {})), **handles, **attrs)
