"""Moving blocks between space, batch and depth, on generated inputs."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from opdoc.cases.array.blocks import batch_to_space, depth_to_space, space_to_batch, space_to_depth
from opdoc.cases.array.copying import affordable, copying_spec
from opdoc.cases.kit import Array, Dims, OneOf, Tensor


def _paddings(space: Sequence[int], block_shape: Sequence[int]) -> list[OneOf]:
    return [
        OneOf(*([before, -(size + before) % block + extra] for before, extra in ((1, 0), (0, 0), (2, block))))
        for size, block in zip(space, block_shape, strict=True)
    ]


def _crops(space: Sequence[int], block_shape: Sequence[int]) -> list[OneOf]:
    sizes = (size * block for size, block in zip(space, block_shape, strict=True))
    return [OneOf(*(crop for crop in ([1, 0], [0, 0], [1, 2], [0, size]) if sum(crop) <= size)) for size in sizes]


ANY_BLOCKS = {
    "space": Dims(min_rank=1, max_rank=4),
    "rest": Dims(max_rank=2, usual_rank=1),
    "block_shape": lambda space: [OneOf(2, 1, 3)] * len(space),
    "paddings": _paddings,
    "crops": _crops,
}
SQUARE_BLOCKS = ANY_BLOCKS | {
    "space": Dims(min_rank=2, max_rank=2),
    "rest": Dims(min_rank=1, max_rank=1),
    "block_size": OneOf(2, 3),
    "block_shape": lambda block_size: [block_size] * 2,
}


def _images(n: int, space: Sequence[int], rest: Sequence[int]) -> Tensor:
    affordable([n, *(size + 4 for size in space), *rest], 800_000)
    return Tensor("n space rest")


def _blocks(n: int, block_shape: Sequence[int]) -> Tensor:
    return Tensor(f"{n * math.prod(block_shape)} space rest")


for suffix, blocks in {"": SQUARE_BLOCKS, "ND": ANY_BLOCKS}.items():
    copying_spec(
        {f"SpaceToBatch{suffix}": space_to_batch},
        domain=blocks | {"input": _images},
        dtypes=lambda dtype: dtype.name != "string",
        invalid=[{"paddings": lambda space: [[-size, 0] for size in space]}],
    )
    copying_spec(
        {f"BatchToSpace{suffix}": batch_to_space},
        domain=blocks | {"input": _blocks},
        invalid=[{"crops": [[-1, 0], [0, 0]]}, {"crops": lambda space: [[size, 3 * size] for size in space]}],
    )

_LANES = 4  # The channels in the last axis of NCHW_VECT_C.


def _image(data_format: str, images: int, height: int, width: int, channels: int) -> Tensor:
    if data_format == "NHWC":
        return Tensor((images, height, width, channels))
    return Tensor((images, channels, height, width, *[_LANES] * (data_format == "NCHW_VECT_C")))


def _in_any_format(move: Callable[[Array, int], Array]) -> Callable[..., Array]:
    def reference(x: Array, block_size: int, data_format: str) -> Array:
        if data_format == "NHWC":
            return move(x, block_size)
        if data_format == "NCHW":
            return move(x.transpose(0, 2, 3, 1), block_size).transpose(0, 3, 1, 2)
        images, groups, height, width, _ = x.shape
        moved = move(x.transpose(0, 2, 3, 1, 4).reshape(images, height, width, groups * _LANES), block_size)
        return moved.reshape(*moved.shape[:3], moved.shape[3] // _LANES, _LANES).transpose(0, 3, 1, 2, 4)

    return reference


_FORMATS: list[tuple[Any, dict[str, Any]]] = [
    ("NHWC", {}),
    (OneOf("NCHW", "NCHW_VECT_C"), {"name": "channels_first", "needs": "xla", "dtypes": ["float32"]}),
]
for data_format, options in _FORMATS:
    shared = {"block_size": OneOf(2, 3), "data_format": data_format}
    copying_spec(
        {"SpaceToDepth": _in_any_format(space_to_depth)},
        domain=shared
        | {
            "input": lambda data_format, n, h, w, c, block_size: _image(
                data_format, n, h * block_size, w * block_size, c
            )
        },
        **options,
    )
    copying_spec(
        {"DepthToSpace": _in_any_format(depth_to_space)},
        domain=shared
        | {"input": lambda data_format, n, h, w, c, block_size: _image(data_format, n, h, w, c * block_size**2)},
        **options,
    )
