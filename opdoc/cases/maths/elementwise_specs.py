"""Functions of one or two numbers, on generated inputs."""

import numpy as np
import scipy.special

from opdoc.cases.kit import Tensor, spec

spec(
    {"Erf": scipy.special.erf, "Exp": np.exp, "Tanh": np.tanh},
    domain={0: Tensor()},
    elementwise=True,
    accuracy="conditioned",
)

BROADCAST = {0: Tensor("~dims"), 1: Tensor("~dims")}
spec({"AddV2": np.add, "Mul": np.multiply}, domain=BROADCAST, elementwise=True)
spec({"Maximum": np.maximum}, domain=BROADCAST, elementwise=True, accuracy="exact")
