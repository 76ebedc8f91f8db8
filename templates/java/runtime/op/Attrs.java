package org.tensorflow.op;

import java.util.List;
import org.tensorflow.DataType;
import org.tensorflow.GraphFunction;
import org.tensorflow.Shape;
import org.tensorflow.Tensor;

/** Converts the lists that op classes take to the arrays that {@link org.tensorflow.OperationBuilder} takes. */
public final class Attrs {
  private Attrs() {}

  /**
   * Converts a list(string).
   *
   * @param values the items
   * @return an array of them
   */
  public static String[] strings(List<String> values) {
    return values.toArray(new String[0]);
  }

  /**
   * Converts a list(int).
   *
   * @param values the items
   * @return an array of them
   */
  public static long[] ints(List<Long> values) {
    long[] array = new long[values.size()];
    int i = 0;
    for (long value : values) {
      array[i++] = value;
    }
    return array;
  }

  /**
   * Converts a list(float).
   *
   * @param values the items
   * @return an array of them
   */
  public static float[] floats(List<Float> values) {
    float[] array = new float[values.size()];
    int i = 0;
    for (float value : values) {
      array[i++] = value;
    }
    return array;
  }

  /**
   * Converts a list(bool).
   *
   * @param values the items
   * @return an array of them
   */
  public static boolean[] bools(List<Boolean> values) {
    boolean[] array = new boolean[values.size()];
    int i = 0;
    for (boolean value : values) {
      array[i++] = value;
    }
    return array;
  }

  /**
   * Converts a list(type).
   *
   * @param values the items
   * @return an array of them
   */
  public static DataType[] types(List<Class<?>> values) {
    return values.stream().map(DataType::fromClass).toArray(DataType[]::new);
  }

  /**
   * Converts a list(shape).
   *
   * @param values the items
   * @return an array of them
   */
  public static Shape[] shapes(List<Shape> values) {
    return values.toArray(new Shape[0]);
  }

  /**
   * Converts a list(tensor).
   *
   * @param values the items
   * @return an array of them
   */
  public static Tensor<?>[] tensors(List<Tensor<?>> values) {
    return values.toArray(new Tensor<?>[0]);
  }

  /**
   * Converts a list(func).
   *
   * @param values the items
   * @return an array of them
   */
  public static GraphFunction[] funcs(List<GraphFunction> values) {
    return values.toArray(new GraphFunction[0]);
  }
}
