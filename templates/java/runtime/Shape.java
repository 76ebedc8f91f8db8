package org.tensorflow;

import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The shape of a tensor in a graph. Its rank, or the size of any dimension, may be unknown. */
public final class Shape {
  /** TensorFlow aborts the process on a shape with more dimensions. */
  static final int MAX_RANK = 254;

  private final long[] sizes;

  private Shape(long[] sizes) {
    this.sizes = sizes;
  }

  /** {@return a shape of unknown rank, which any tensor fits} */
  public static Shape unknown() {
    return new Shape(null);
  }

  /** {@return the shape of a scalar} */
  public static Shape scalar() {
    return new Shape(new long[0]);
  }

  /**
   * {@return a shape with the given sizes, where -1 is an unknown size}
   *
   * @param firstDimensionSize the first size
   * @param otherDimensionSizes the rest
   */
  public static Shape make(long firstDimensionSize, long... otherDimensionSizes) {
    long[] sizes = new long[otherDimensionSizes.length + 1];
    sizes[0] = firstDimensionSize;
    System.arraycopy(otherDimensionSizes, 0, sizes, 1, otherDimensionSizes.length);
    return of(sizes);
  }

  /**
   * {@return a shape with the given sizes, where -1 is an unknown size} With none, it is a scalar's.
   *
   * @param sizes the size of each dimension
   */
  public static Shape of(long... sizes) {
    long[] copy = sizes.clone();
    countElements(copy, -1);
    return new Shape(copy);
  }

  /** {@return the rank, or -1 if it is unknown} */
  public int numDimensions() {
    return sizes == null ? -1 : sizes.length;
  }

  /**
   * {@return the size of dimension {@code i}, or -1 if it is unknown}
   *
   * @param i a dimension, from 0
   */
  public long size(int i) {
    return sizes == null ? -1 : sizes[i];
  }

  /** As in the original API, a shape that is not fully known equals only itself. */
  @Override
  public boolean equals(Object obj) {
    return this == obj || obj instanceof Shape other && sizes != null && Arrays.equals(sizes, other.sizes)
        && Arrays.stream(sizes).allMatch(size -> size >= 0);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(sizes);
  }

  @Override
  public String toString() {
    return sizes == null ? "<unknown>" : Arrays.stream(sizes)
        .mapToObj(size -> size < 0 ? "?" : Long.toString(size)).collect(Collectors.joining(", ", "[", "]"));
  }

  /** Whether a tensor of the shape {@code known} fits this one. */
  boolean admits(Shape known) {
    return sizes == null || sizes.length == known.sizes.length
        && IntStream.range(0, sizes.length).allMatch(i -> sizes[i] < 0 || sizes[i] == known.sizes[i]);
  }

  /** A {@code TensorShapeProto}. */
  Proto toProto() {
    Proto proto = new Proto();
    if (sizes == null) {
      return proto.number(3, 1);
    }
    for (long size : sizes) {
      proto.message(2, new Proto().number(1, size));
    }
    return proto;
  }

  /** The product of the known sizes. Refuses a size below {@code least}, and what TensorFlow would abort on. */
  static long countElements(long[] sizes, int least) {
    if (sizes.length > MAX_RANK) {
      throw new IllegalArgumentException("a shape has at most " + MAX_RANK + " dimensions, not " + sizes.length);
    }
    long count = 1;
    for (long size : sizes) {
      if (size < least || size > 0 && count > Long.MAX_VALUE / size) {
        throw new IllegalArgumentException(Arrays.toString(sizes) + " is not a valid shape");
      }
      count *= Math.abs(size);
    }
    return count;
  }
}
