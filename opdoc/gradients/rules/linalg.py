"""Products, solutions and factorisations of matrices. An op that reads one triangle has its gradient in that one."""

import itertools
from collections.abc import Sequence

from opdoc.gradients.common import (
    Attrs,
    Pair,
    adjoint_of,
    conj,
    flat,
    is_complex,
    joined,
    like,
    reshaped,
    shape,
    unbroadcast,
    where,
)
from opdoc.gradients.declare import has_gradient, refused, rule, shared
from opdoc.gradients.symbols import Setting, Tensor, Tensors, constant, ops, setting
from opdoc.gradients.tracing import refuse


def _times(a: Tensor, b: Tensor, adjoints: str = "") -> Tensor:
    """`adjoints` names the sides, "a" and "b", that are conjugated and transposed."""
    return ops.BatchMatMulV2(a, b, **{f"adj_{side}": True for name, side in ("ax", "by") if name in adjoints})


def _lower(x: Tensor) -> Tensor:
    return ops.MatrixBandPart(x, -1, 0)


def _identity(x: Tensor) -> Tensor:
    return _diagonal(ops.OnesLike(x))


def _diagonal(x: Tensor) -> Tensor:
    return ops.MatrixBandPart(x, 0, 0)


@shared
def _of_lower_triangle(x: Tensor) -> Tensor:
    """From the gradient by a Hermitian matrix to that by the triangle from which it is read."""
    both = x + adjoint_of(x)
    return _lower(both) - _diagonal(both) / 2


@rule("MatMul", "SparseMatMul")
def _matrix_product(a: Tensor, b: Tensor, transpose_a: Setting, transpose_b: Setting, grad: Tensor) -> Pair:
    left, right = conj(like(a, grad)), conj(like(b, grad))
    by_a = (
        ops.MatMul(right, grad, transpose_a=transpose_b, transpose_b=True)
        if transpose_a
        else ops.MatMul(grad, right, transpose_b=~transpose_b)
    )
    by_b = (
        ops.MatMul(grad, left, transpose_a=True, transpose_b=transpose_a)
        if transpose_b
        else ops.MatMul(left, grad, transpose_a=~transpose_a)
    )
    return like(by_a, a), like(by_b, b)


@rule("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3")
def _batch_product(x: Tensor, y: Tensor, adj_x: Setting, adj_y: Setting, grad: Tensor) -> Pair:
    left, right, product = like(x, grad), like(y, grad), ops.BatchMatMulV2
    by_x = product(right, grad, adj_x=adj_y, adj_y=True) if adj_x else product(grad, right, adj_y=~adj_y)
    by_y = product(grad, left, adj_x=True, adj_y=adj_x) if adj_y else product(left, grad, adj_x=~adj_x)
    return like(unbroadcast(by_x, x), x), like(unbroadcast(by_y, y), y)


# In the first input: a label that comes again in it, or nowhere after it.
_SPARE_LABEL = r"([^.,;])(?=[^,;]*,)(?:(?=[^,]*\1[^,]*,)|(?!.*\1))"
_ELLIPSIS = r"\.\.\."


@shared
def _einsum_by_first(x: Tensor, other: Tensor, grad: Tensor, equation: Setting) -> Tensor:
    """The gradient comes back over the labels that `x` shares, with any ellipsis first. Ones then spread it."""
    shared_labels = (
        equation.replace("^(.*),", "$1;$1,").replace(_SPARE_LABEL, "").replace(f"{_ELLIPSIS}(?=[^,;]*,)", "")
    )
    parts = shared_labels.replace(";", ";...") if equation.matches(_ELLIPSIS) else shared_labels

    def einsum(template: str, *operands: Tensor) -> Tensor:
        """$1 has the labels of `x`, $2 the shared ones, $3 those of `other`, and $4 those of the output."""
        return ops.Einsum(list(operands), equation=parts.replace("^(.*);(.*),(.*)->(.*)$", template))

    gradient = einsum("$4,$3->$2", grad, conj(other))
    if not equation.matches(_SPARE_LABEL) and not equation.matches(r"^[^,.]+\.[^,]*,"):
        return unbroadcast(gradient, x) if equation.matches(_ELLIPSIS) else gradient
    ones = ops.OnesLike(x)
    return einsum("$2,$1->$1", unbroadcast(gradient, einsum("$1->$2", ones)), ones)


@rule("Einsum")
def _einsum(operands: Tensors, equation: Setting, grad: Tensor) -> list[Tensor]:
    if operands.count == 1:
        return [_einsum_by_first(operands[0], constant(1, grad.dtype), grad, equation.replace("->", ",->"))]
    second_first = equation.replace("(.*),(.*)->", "$2,$1->")
    return [
        _einsum_by_first(operands[0], operands[1], grad, equation),
        _einsum_by_first(operands[1], operands[0], grad, second_first),
    ]


def _scaled_inverse(x: Tensor, factors: Tensor) -> Tensor:
    return factors[..., None, None] * ops.MatrixInverse(x, adjoint=True)


@rule("LogMatrixDeterminant")
def _log_determinant(x: Tensor, result: Tensor, grads: Sequence[Tensor]) -> Tensor:
    """The real part of the logarithm gives the second output, and its imaginary part turns the sign."""
    turn = grads[0] * conj(result)
    return _scaled_inverse(x, (grads[1] + conj(grads[1]) + turn - conj(turn)) / 2)


@rule("MatrixInverse")
def _inverse(adjoint: Setting, result: Tensor, grad: Tensor) -> Tensor:
    plain = -_times(result, _times(grad, result, "b"), "a")
    return adjoint_of(plain) if adjoint else plain


def _of_matrix(by_rhs: Tensor, solution: Tensor, adjoint: Setting) -> Tensor:
    return -_times(solution, by_rhs, "b") if adjoint else -_times(by_rhs, solution, "b")


@rule("MatrixSolve")
def _solve(matrix: Tensor, adjoint: Setting, result: Tensor, grad: Tensor) -> Pair:
    by_rhs = ops.MatrixSolve(matrix, grad, adjoint=~adjoint)
    return _of_matrix(by_rhs, result, adjoint), by_rhs


@rule("MatrixTriangularSolve")
def _triangular_solve(
    matrix: Tensor, rhs: Tensor, lower: Setting, adjoint: Setting, result: Tensor, grad: Tensor
) -> Pair:
    by_rhs = ops.MatrixTriangularSolve(matrix, grad, lower=lower, adjoint=~adjoint)
    whole = _of_matrix(by_rhs, result, adjoint)
    return unbroadcast(_lower(whole) if lower else ops.MatrixBandPart(whole, 0, -1), matrix), unbroadcast(by_rhs, rhs)


@rule("Cholesky")
def _cholesky(result: Tensor, grad: Tensor) -> Tensor:
    inner = _times(result, _lower(grad), "a")
    halfway = ops.MatrixTriangularSolve(result, _lower(inner) - _diagonal(inner) / 2, adjoint=True)
    return _of_lower_triangle(ops.MatrixTriangularSolve(result, adjoint_of(halfway), adjoint=True))


@shared
def _may_be_tall(x: Tensor) -> Setting:
    rows, columns = x.known_size(-2), x.known_size(-1)
    return setting(True) if rows.is_unknown or columns.is_unknown else columns < rows


@rule("Qr")
def _qr(x: Tensor, full_matrices: Setting, results: Sequence[Tensor], grads: Sequence[Tensor]) -> Tensor:
    """The columns past a wide matrix's square part are only multiplied by Q."""
    if full_matrices and _may_be_tall(x):
        refuse("the extra columns of a full Q are not unique")
    (q, r), size = results, shape(results[0])[-1]
    square, of_rest = r[..., :size], grads[1][..., size:]
    of_q = grads[0] + _times(x[..., size:], of_rest, "b")
    inner = _times(square, grads[1][..., :size], "b") - _times(of_q, q, "a")
    below = _lower(inner) - _diagonal(inner) / 2
    of_square = ops.MatrixTriangularSolve(square, adjoint_of(of_q + _times(q, below + adjoint_of(below))), lower=False)
    return ops.ConcatV2([adjoint_of(of_square), _times(q, of_rest)], -1)


@shared
def _over_gaps(x: Tensor, values: Tensor) -> Tensor:
    """Element i, j is divided by values[j] - values[i], and the diagonal is dropped."""
    return ops.DivNoNan(x, values[..., None, :] - values[..., None])


@rule("SelfAdjointEigV2")
def _hermitian_eig(x: Tensor, compute_v: Setting, results: Sequence[Tensor], grads: Sequence[Tensor]) -> Tensor:
    values, vectors = results if compute_v else ops.SelfAdjointEigV2(x)
    inner = ops.MatrixDiag(grads[0])
    if compute_v and has_gradient(1):
        if is_complex(x):
            refuse("complex eigenvectors have no set phase")
        inner += _over_gaps(_times(vectors, grads[1], "a"), values)
    return _of_lower_triangle(_times(vectors, _times(inner, vectors, "b")))


@rule("Svd")
def _svd(x: Tensor, attrs: Attrs, results: Sequence[Tensor], grads: Sequence[Tensor]) -> Tensor:
    s, u, v = results if attrs["compute_uv"] and not attrs["full_matrices"] else ops.Svd(x)
    of_values = _times(u * (grads[0] + conj(grads[0]))[..., None, :] / 2, v, "b")
    if not attrs["compute_uv"] or not (has_gradient(1) or has_gradient(2)):
        return of_values
    if attrs["full_matrices"] or is_complex(x):
        refuse("full or complex singular vectors are not unique")

    def of_side(near: Tensor, far: Tensor, grad: Tensor) -> Tensor:
        inner = _times(near, grad, "a")
        turned = _times(near, _over_gaps(inner - adjoint_of(inner), s * s)) * s[..., None, :]
        return _times(turned + (grad - _times(near, inner)) / s[..., None, :], far, "b")

    return of_values + of_side(u, v, grads[1]) + adjoint_of(of_side(v, u, grads[2]))


@rule("MatrixSquareRoot")
def _square_root(result: Tensor, grad: Tensor) -> Tensor:
    """Solves R* X + X R* = grad, as one system in the elements of X."""
    root, size, batch = adjoint_of(result), shape(result)[-1], shape(result)[:-2]
    identity = _identity(root)
    left = ops.Einsum([root, identity], equation="...ik,...jl->...ijkl")
    right = ops.Einsum([identity, root], equation="...ik,...lj->...ijkl")
    system = ops.Reshape(left + right, joined(batch, [size * size, size * size]))
    return reshaped(ops.MatrixSolve(system, ops.Reshape(grad, joined(batch, [size * size, 1]))), result)


@rule("MatrixDeterminant")
def _determinant(x: Tensor, result: Tensor, grad: Tensor) -> Tensor:
    """A singular matrix is moved each way along its two weakest directions, in which a determinant is linear."""
    is_singular = ops.Equal(result, 0)[..., None, None]
    values, u, v = ops.Svd(ops.StopGradient(where(is_singular, x)))
    reach = where(is_singular, where(ops.Equal(values[..., :1], 0), 1, values[..., :1])[..., None])
    weakest, next_weakest = (_times(u[..., at] * reach, v[..., at], "b") for at in (slice(-1, None), slice(-2, -1)))

    def at_one(moved: Tensor) -> Tensor:
        determinant = ops.MatrixDeterminant(moved)
        invertible = where(ops.Equal(determinant, 0)[..., None, None], _identity(x), moved)
        return _scaled_inverse(invertible, grad * conj(determinant) / 4)

    sides = itertools.product((weakest, -weakest), (next_weakest, -next_weakest))
    return ops.AddN([at_one(x + one + other) for one, other in sides])


@rule("Eig")
def _eig(x: Tensor, compute_v: Setting, results: Sequence[Tensor], grad: Tensor) -> Tensor:
    if compute_v and has_gradient(1):
        refuse("its eigenvectors have no set phase")
    vectors = results[1] if compute_v else ops.Eig(x, Tout=grad.dtype)[1]
    return like(ops.MatrixSolve(vectors, grad[..., None] * adjoint_of(vectors), adjoint=True), x)


@rule("MatrixSolveLs")
def _least_squares(inputs: Sequence[Tensor], fast: Setting, result: Tensor, grad: Tensor) -> tuple[Tensor, ...]:
    """Of the two Gram matrices, the larger may be singular. An identity stands in for it, and its term is dropped."""
    matrix, rhs, regularizer = inputs
    is_wide, added = shape(matrix)[-2] < shape(matrix)[-1], like(regularizer, matrix)

    def solved(gram: Tensor, is_used: Tensor, right: Tensor) -> Tensor:
        regular = gram + added * _identity(gram) if fast else gram
        return where(is_used, ops.MatrixSolve(where(is_used, regular, _identity(gram)), right))

    of_columns = solved(_times(matrix, matrix, "a"), ops.LogicalNot(is_wide), grad)
    of_rows = solved(_times(matrix, matrix, "b"), is_wide, rhs)
    by_rhs = _times(matrix, of_columns) + solved(_times(matrix, matrix, "b"), is_wide, _times(matrix, grad))
    if_tall = _times(rhs - _times(matrix, result), of_columns, "b")
    if_wide = _times(of_rows, grad - _times(matrix, by_rhs, "a"), "b")
    return if_tall + if_wide - _times(by_rhs, result, "b"), by_rhs, refused("its regularizer counts as a constant")


@rule("BandedTriangularSolve")
def _banded_solve(bands: Tensor, rhs: Tensor, lower: Setting, adjoint: Setting, result: Tensor, grad: Tensor) -> Pair:
    by_rhs = ops.BandedTriangularSolve(bands, grad, lower=lower, adjoint=~adjoint)
    whole, last = _of_matrix(by_rhs, result, adjoint), shape(bands)[-2] - 1
    diagonals = ops.MatrixDiagPartV3(whole, [-last, 0] if lower else [0, last], 0, align="LEFT_RIGHT")
    by_bands = ops.Reshape(flat(diagonals), joined(shape(whole)[:-2], shape(bands)[-2:]))
    return unbroadcast(by_bands, bands), unbroadcast(by_rhs, rhs)


def _rows_moved(x: Tensor) -> Pair:
    """Each row replaced by the next, and by the one before."""
    zeros = ops.ZerosLike(x[..., :1, :])
    return ops.ConcatV2([x[..., 1:, :], zeros], -2), ops.ConcatV2([zeros, x[..., :-1, :]], -2)


def _three_diagonals(left: Tensor, right: Tensor) -> list[Tensor]:
    """Those of `left` times the adjoint of `right`, from the upper one, each as a row."""
    following, preceding = _rows_moved(right)
    return [ops.Sum(left * conj(rows), -1)[..., None, :] for rows in (following, right, preceding)]


def _adjoint_diagonals(upper: Tensor, main: Tensor, lower: Tensor) -> list[Tensor]:
    (new_upper, _), (_, new_lower) = _rows_moved(adjoint_of(lower)), _rows_moved(adjoint_of(upper))
    return [reshaped(new_upper, main), conj(main), reshaped(new_lower, main)]


@rule("TridiagonalMatMul")
def _tridiagonal_product(inputs: Sequence[Tensor], rhs: Tensor, grad: Tensor) -> tuple[Tensor, ...]:
    return *_three_diagonals(grad, rhs), ops.TridiagonalMatMul(*_adjoint_diagonals(*inputs[:3]), grad)


@rule("TridiagonalSolve")
def _tridiagonal_solve(diagonals: Tensor, attrs: Attrs, result: Tensor, grad: Tensor) -> Pair:
    turned = _adjoint_diagonals(*(diagonals[..., row : row + 1, :] for row in range(3)))
    by_rhs = ops.TridiagonalSolve(ops.ConcatV2(turned, -2), grad, attrs=attrs)
    return -ops.ConcatV2(_three_diagonals(by_rhs, result), -2), by_rhs
