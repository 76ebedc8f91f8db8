"""DTensor's ops, which its own passes replace before a graph runs, and NCCL's, which need GPUs."""

from collections import defaultdict
from typing import Any

from opdoc.cases.helpers.no_kernel import NO_KERNEL, build
from opdoc.cases.kit import Builder, case

MESH = "|x=2|0,1|0,1|/job:localhost/replica:0/task:0/device:CPU:0,/job:localhost/replica:0/task:0/device:CPU:1"
WHOLE, BY_ROWS, BY_COLUMNS = (
    f"sharding_specs:{axes}, mesh:{MESH}" for axes in ("unsharded,unsharded", "x,unsharded", "unsharded,x")
)
SUMMED = {"group_assignment": [[0, 1]], "reduce_op": "Add", "device_type": "CPU"}


@case(
    {
        "CopyToMesh": {"mesh": MESH},
        "CopyToMeshGrad": {},
        "DTensorAllGather": {"input_layout": BY_ROWS, "output_layout": WHOLE},
        "DTensorAllReduce": SUMMED,
        "DTensorAllScatter": {"input_layout": WHOLE, "output_layout": BY_ROWS},
        "DTensorAllToAll": {"input_layout": BY_ROWS, "output_layout": BY_COLUMNS},
        "DTensorReduceScatter": SUMMED | {"scatter_dimension": 0},
        "NcclAllReduce": {"reduction": "sum", "num_devices": 2, "shared_name": "gradients"},
        "NcclBroadcast": {"shape": [4, 6]},
        "Relayout": {"layout": BY_ROWS},
        "RelayoutLike": {},
    },
    not_run=NO_KERNEL,
)
def a_matrix_on_two_devices(g: Builder, arguments: dict[str, Any]) -> None:
    build(g, defaultdict(lambda: [4, 6]), **arguments)


@case("NcclReduce", not_run=NO_KERNEL)
def sum_from_two_devices(g: Builder) -> None:
    g.op([g.placeholder(g.type, [4, 6]) for _ in range(2)], reduction="sum")


@case("DTensorRestoreV2", not_run=NO_KERNEL)
def a_matrix_split_by_rows(g: Builder) -> None:
    g.op("checkpoint", ["weights"], [""], input_shapes=[[4, 6]], input_layouts=[BY_ROWS], dtypes=["float32"])
