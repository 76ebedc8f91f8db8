"""Resizing, cropping and colour."""

from collections.abc import Sequence

from opdoc.gradients.common import Attrs, like, reshaped, shape, total, where
from opdoc.gradients.declare import refused, rule, rules
from opdoc.gradients.symbols import Setting, Tensor, call, ops

_ONLY_BY_IMAGES = "only its derivative by the images is known"

rules(
    {
        "ResizeBilinear ResizeBicubic": lambda x, op, attrs, grad: like(
            call(f"{op}Grad", grad, like(x, grad), attrs=attrs), x
        ),
        "ResizeNearestNeighbor": lambda x, attrs, grad: ops.ResizeNearestNeighborGrad(grad, shape(x)[1:3], attrs=attrs),
        "ResizeBilinearGrad ResizeBicubicGrad ResizeNearestNeighborGrad": lambda dy, op, attrs, grad: like(
            call(op.removesuffix("Grad"), grad, shape(dy)[1:3], attrs=attrs), dy
        ),
        "ScaleAndTranslate": lambda x, size, scale, translation, attrs, grad: (
            like(ops.ScaleAndTranslateGrad(grad, like(x, grad), scale, translation, attrs=attrs), x),
            None,
            refused(_ONLY_BY_IMAGES),
            refused(_ONLY_BY_IMAGES),
        ),
    }
)


@rule("CropAndResize")
def _crops(inputs: Sequence[Tensor], method: Setting, attrs: Attrs, grad: Tensor) -> tuple[Tensor, Tensor | None]:
    image, boxes, box_indices, _ = inputs
    by_image = ops.CropAndResizeGradImage(grad, boxes, box_indices, shape(image), T=image.dtype, attrs=attrs)
    return by_image, ops.CropAndResizeGradBoxes(grad, image, boxes, box_indices) if method == "bilinear" else None


@rule("AdjustContrastv2")
def _contrast(images: Tensor, factor: Tensor, grad: Tensor) -> tuple[Tensor, Tensor]:
    def mean(x: Tensor) -> Tensor:
        return ops.Mean(x, [-3, -2], keep_dims=True)

    return (grad - mean(grad)) * like(factor, grad) + mean(grad), like(total(grad * (images - mean(images))), factor)


@rule("RGBToHSV")
def _hsv(images: Tensor, grad: Tensor) -> Tensor:
    """The hue is a constant plus (next - previous) / (6 * range), counting channels on from the brightest."""
    rgb, grad = ops.Reshape(images, [-1, 3]), ops.Reshape(grad, [-1, 3])
    brightest = ops.ArgMax(rgb, -1)

    def channel(index: Tensor) -> Tensor:
        return like(ops.OneHot(index, 3, 1, 0), rgb)

    def value(weights: Tensor) -> Tensor:
        return ops.Sum(rgb * weights, -1, keep_dims=True)

    top, side = channel(brightest), channel((brightest + 1) % 3) - channel((brightest + 2) % 3)
    span = top - channel(ops.ArgMin(rgb, -1))

    def of_ratio(above: Tensor, below: Tensor) -> Tensor:
        return where(
            value(below) > 0, ops.DivNoNan(above - below * ops.DivNoNan(value(above), value(below)), value(below))
        )

    of_hue, of_saturation = grad[:, :1] * of_ratio(side, span) / 6, grad[:, 1:2] * of_ratio(span, top)
    return reshaped(of_hue + of_saturation + grad[:, 2:] * top, images)
