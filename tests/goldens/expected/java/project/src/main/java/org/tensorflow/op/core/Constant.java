package org.tensorflow.op.core;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.charset.Charset;
import org.tensorflow.Operand;
import org.tensorflow.Operation;
import org.tensorflow.Output;
import org.tensorflow.Tensor;
import org.tensorflow.op.PrimitiveOp;
import org.tensorflow.op.Scope;

/**
 * A value that is given, rather than computed. A {@code String} or a {@code byte[]} is one string element.
 *
 * @param <T> the type of its elements
 */
public final class Constant<T> extends PrimitiveOp implements Operand<T> {
  private Constant(Operation operation) {
    super(operation);
  }

  /**
   * Adds a constant that holds a copy of a tensor.
   *
   * @param <T> the type of its elements
   * @param scope where operations go
   * @param tensor what to copy
   * @return the constant
   */
  public static <T> Constant<T> create(Scope scope, Tensor<T> tensor) {
    return new Constant<>(scope.opBuilder("Const").setAttr("value", tensor).setAttr("dtype", tensor.dataType()).build());
  }

  /**
   * {@return a constant that holds a scalar float32}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Float> create(Scope scope, float data) {
    return consume(scope, Tensor.create(data, Float.class));
  }

  /**
   * {@return a constant that holds a rank-1 float32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Float> create(Scope scope, float[] data) {
    return consume(scope, Tensor.create(data, Float.class));
  }

  /**
   * {@return a constant that holds a rank-2 float32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Float> create(Scope scope, float[][] data) {
    return consume(scope, Tensor.create(data, Float.class));
  }

  /**
   * {@return a constant that holds a rank-3 float32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Float> create(Scope scope, float[][][] data) {
    return consume(scope, Tensor.create(data, Float.class));
  }

  /**
   * {@return a constant that holds a rank-4 float32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Float> create(Scope scope, float[][][][] data) {
    return consume(scope, Tensor.create(data, Float.class));
  }

  /**
   * {@return a constant that holds a rank-5 float32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Float> create(Scope scope, float[][][][][] data) {
    return consume(scope, Tensor.create(data, Float.class));
  }

  /**
   * {@return a constant that holds a rank-6 float32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Float> create(Scope scope, float[][][][][][] data) {
    return consume(scope, Tensor.create(data, Float.class));
  }

  /**
   * {@return a constant that holds a scalar float64}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Double> create(Scope scope, double data) {
    return consume(scope, Tensor.create(data, Double.class));
  }

  /**
   * {@return a constant that holds a rank-1 float64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Double> create(Scope scope, double[] data) {
    return consume(scope, Tensor.create(data, Double.class));
  }

  /**
   * {@return a constant that holds a rank-2 float64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Double> create(Scope scope, double[][] data) {
    return consume(scope, Tensor.create(data, Double.class));
  }

  /**
   * {@return a constant that holds a rank-3 float64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Double> create(Scope scope, double[][][] data) {
    return consume(scope, Tensor.create(data, Double.class));
  }

  /**
   * {@return a constant that holds a rank-4 float64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Double> create(Scope scope, double[][][][] data) {
    return consume(scope, Tensor.create(data, Double.class));
  }

  /**
   * {@return a constant that holds a rank-5 float64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Double> create(Scope scope, double[][][][][] data) {
    return consume(scope, Tensor.create(data, Double.class));
  }

  /**
   * {@return a constant that holds a rank-6 float64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Double> create(Scope scope, double[][][][][][] data) {
    return consume(scope, Tensor.create(data, Double.class));
  }

  /**
   * {@return a constant that holds a scalar int32}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Integer> create(Scope scope, int data) {
    return consume(scope, Tensor.create(data, Integer.class));
  }

  /**
   * {@return a constant that holds a rank-1 int32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Integer> create(Scope scope, int[] data) {
    return consume(scope, Tensor.create(data, Integer.class));
  }

  /**
   * {@return a constant that holds a rank-2 int32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Integer> create(Scope scope, int[][] data) {
    return consume(scope, Tensor.create(data, Integer.class));
  }

  /**
   * {@return a constant that holds a rank-3 int32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Integer> create(Scope scope, int[][][] data) {
    return consume(scope, Tensor.create(data, Integer.class));
  }

  /**
   * {@return a constant that holds a rank-4 int32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Integer> create(Scope scope, int[][][][] data) {
    return consume(scope, Tensor.create(data, Integer.class));
  }

  /**
   * {@return a constant that holds a rank-5 int32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Integer> create(Scope scope, int[][][][][] data) {
    return consume(scope, Tensor.create(data, Integer.class));
  }

  /**
   * {@return a constant that holds a rank-6 int32 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Integer> create(Scope scope, int[][][][][][] data) {
    return consume(scope, Tensor.create(data, Integer.class));
  }

  /**
   * {@return a constant that holds a scalar string}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, String data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-1 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, String[] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-2 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, String[][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-3 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, String[][][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-4 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, String[][][][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-5 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, String[][][][][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-6 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, String[][][][][][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a scalar int64}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Long> create(Scope scope, long data) {
    return consume(scope, Tensor.create(data, Long.class));
  }

  /**
   * {@return a constant that holds a rank-1 int64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Long> create(Scope scope, long[] data) {
    return consume(scope, Tensor.create(data, Long.class));
  }

  /**
   * {@return a constant that holds a rank-2 int64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Long> create(Scope scope, long[][] data) {
    return consume(scope, Tensor.create(data, Long.class));
  }

  /**
   * {@return a constant that holds a rank-3 int64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Long> create(Scope scope, long[][][] data) {
    return consume(scope, Tensor.create(data, Long.class));
  }

  /**
   * {@return a constant that holds a rank-4 int64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Long> create(Scope scope, long[][][][] data) {
    return consume(scope, Tensor.create(data, Long.class));
  }

  /**
   * {@return a constant that holds a rank-5 int64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Long> create(Scope scope, long[][][][][] data) {
    return consume(scope, Tensor.create(data, Long.class));
  }

  /**
   * {@return a constant that holds a rank-6 int64 tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Long> create(Scope scope, long[][][][][][] data) {
    return consume(scope, Tensor.create(data, Long.class));
  }

  /**
   * {@return a constant that holds a scalar bool}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Boolean> create(Scope scope, boolean data) {
    return consume(scope, Tensor.create(data, Boolean.class));
  }

  /**
   * {@return a constant that holds a rank-1 bool tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Boolean> create(Scope scope, boolean[] data) {
    return consume(scope, Tensor.create(data, Boolean.class));
  }

  /**
   * {@return a constant that holds a rank-2 bool tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Boolean> create(Scope scope, boolean[][] data) {
    return consume(scope, Tensor.create(data, Boolean.class));
  }

  /**
   * {@return a constant that holds a rank-3 bool tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Boolean> create(Scope scope, boolean[][][] data) {
    return consume(scope, Tensor.create(data, Boolean.class));
  }

  /**
   * {@return a constant that holds a rank-4 bool tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Boolean> create(Scope scope, boolean[][][][] data) {
    return consume(scope, Tensor.create(data, Boolean.class));
  }

  /**
   * {@return a constant that holds a rank-5 bool tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Boolean> create(Scope scope, boolean[][][][][] data) {
    return consume(scope, Tensor.create(data, Boolean.class));
  }

  /**
   * {@return a constant that holds a rank-6 bool tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<Boolean> create(Scope scope, boolean[][][][][][] data) {
    return consume(scope, Tensor.create(data, Boolean.class));
  }

  /**
   * {@return a constant that holds a scalar string}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, byte[] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-1 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, byte[][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-2 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, byte[][][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-3 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, byte[][][][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-4 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, byte[][][][][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-5 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, byte[][][][][][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds a rank-6 string tensor}
   *
   * @param scope where it goes
   * @param data what to copy
   */
  public static Constant<String> create(Scope scope, byte[][][][][][][] data) {
    return consume(scope, Tensor.create(data, String.class));
  }

  /**
   * {@return a constant that holds the rest of a buffer}
   *
   * @param scope where it goes
   * @param shape the size of each dimension
   * @param data what to copy
   */
  public static Constant<Integer> create(Scope scope, long[] shape, IntBuffer data) {
    return consume(scope, Tensor.create(shape, data));
  }

  /**
   * {@return a constant that holds the rest of a buffer}
   *
   * @param scope where it goes
   * @param shape the size of each dimension
   * @param data what to copy
   */
  public static Constant<Long> create(Scope scope, long[] shape, LongBuffer data) {
    return consume(scope, Tensor.create(shape, data));
  }

  /**
   * {@return a constant that holds the rest of a buffer}
   *
   * @param scope where it goes
   * @param shape the size of each dimension
   * @param data what to copy
   */
  public static Constant<Float> create(Scope scope, long[] shape, FloatBuffer data) {
    return consume(scope, Tensor.create(shape, data));
  }

  /**
   * {@return a constant that holds the rest of a buffer}
   *
   * @param scope where it goes
   * @param shape the size of each dimension
   * @param data what to copy
   */
  public static Constant<Double> create(Scope scope, long[] shape, DoubleBuffer data) {
    return consume(scope, Tensor.create(shape, data));
  }

  /**
   * {@return a constant that holds the rest of a buffer, in native byte order}
   *
   * @param scope where it goes
   * @param <T> the type of its elements
   * @param type the class of its elements
   * @param shape the size of each dimension
   * @param data what to copy
   */
  public static <T> Constant<T> create(Scope scope, Class<T> type, long[] shape, ByteBuffer data) {
    return consume(scope, Tensor.create(type, shape, data));
  }

  /**
   * {@return a constant that holds a scalar or an array}
   *
   * @param scope where it goes
   * @param <T> the type of its elements
   * @param data what to copy
   * @param type the class of its elements
   */
  public static <T> Constant<T> create(Scope scope, Object data, Class<T> type) {
    return consume(scope, Tensor.create(data, type));
  }

  /**
   * {@return a constant that holds an encoded string}
   *
   * @param scope where it goes
   * @param data what to copy
   * @param charset the encoding
   */
  public static Constant<String> create(Scope scope, String data, Charset charset) {
    return consume(scope, Tensor.create(data.getBytes(charset), String.class));
  }

  @Override
  public Output<T> asOutput() {
    return operation.output(0);
  }

  private static <T> Constant<T> consume(Scope scope, Tensor<T> tensor) {
    try (tensor) {
      return create(scope, tensor);
    }
  }
}
