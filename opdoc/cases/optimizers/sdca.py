"""Stochastic dual coordinate ascent, for linear models."""

import numpy as np

from opdoc.cases.helpers.variables import read, variable_for
from opdoc.cases.kit import Builder, case, wide


@case("SdcaOptimizer", "SdcaOptimizerV2")
def solves_ridge_regression_on_one_example(g: Builder) -> None:
    features, label, l2 = g.array([[1, -2, 0.5]]), 3, 2
    found = g.op(
        sparse_example_indices=[],
        sparse_feature_indices=[],
        sparse_feature_values=[],
        dense_features=[features],
        example_weights=g.array([1]),
        example_labels=g.array([label]),
        sparse_indices=[],
        sparse_weights=[],
        dense_weights=[g.array([0, 0, 0])],
        example_state_data=g.array([[0, 0, 0, 0]]),
        loss_type="squared_loss",
        l1=0,
        l2=l2,
        num_loss_partitions=1,
        num_inner_iterations=1,
    )
    x = wide(features[0])
    weights = np.linalg.solve(np.outer(x, x) + l2 * np.eye(3), label * x)
    g.expect(found.out_delta_dense_weights, [weights])
    # The new dual variable is the residual. Then come the primal and dual losses before the step, and the weight.
    g.expect(found.out_example_state_data, [[label - weights @ x, label**2 / 2, 0, 1]])


@case("SdcaShrinkL1")
def towards_zero_by_l1_over_l2(g: Builder) -> None:
    weights = variable_for(g, g.array([2, -0.25, -1.5]))
    g.op([weights], l1=1, l2=2)
    g.expect(read(g, weights), [1.5, 0, -1])


@case("SdcaFprint")
def of_example_ids(g: Builder) -> None:
    g.check(
        "only equal ids have equal fingerprints",
        lambda rows: (rows[0] == rows[2]) & (rows[0] != rows[1]),
        g.op(g.array(["row 1", "row 2", "row 1"], "string")),
    )
