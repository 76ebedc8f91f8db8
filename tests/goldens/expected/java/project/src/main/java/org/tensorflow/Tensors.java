package org.tensorflow;

import java.nio.charset.Charset;

/** Makes typed tensors from Java's scalars and arrays. A {@code String} or a {@code byte[]} is one string element. */
public final class Tensors {
  private Tensors() {}

  /**
   * Makes a scalar string in an encoding other than UTF-8.
   *
   * @param data what to copy
   * @param charset the encoding
   * @return the new tensor
   */
  public static Tensor<String> create(String data, Charset charset) {
    return create(data.getBytes(charset));
  }

  /**
   * {@return a scalar float32}
   *
   * @param data what to copy
   */
  public static Tensor<Float> create(float data) {
    return Tensor.create(data, Float.class);
  }

  /**
   * {@return a rank-1 float32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Float> create(float[] data) {
    return Tensor.create(data, Float.class);
  }

  /**
   * {@return a rank-2 float32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Float> create(float[][] data) {
    return Tensor.create(data, Float.class);
  }

  /**
   * {@return a rank-3 float32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Float> create(float[][][] data) {
    return Tensor.create(data, Float.class);
  }

  /**
   * {@return a rank-4 float32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Float> create(float[][][][] data) {
    return Tensor.create(data, Float.class);
  }

  /**
   * {@return a rank-5 float32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Float> create(float[][][][][] data) {
    return Tensor.create(data, Float.class);
  }

  /**
   * {@return a rank-6 float32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Float> create(float[][][][][][] data) {
    return Tensor.create(data, Float.class);
  }

  /**
   * {@return a scalar float64}
   *
   * @param data what to copy
   */
  public static Tensor<Double> create(double data) {
    return Tensor.create(data, Double.class);
  }

  /**
   * {@return a rank-1 float64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Double> create(double[] data) {
    return Tensor.create(data, Double.class);
  }

  /**
   * {@return a rank-2 float64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Double> create(double[][] data) {
    return Tensor.create(data, Double.class);
  }

  /**
   * {@return a rank-3 float64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Double> create(double[][][] data) {
    return Tensor.create(data, Double.class);
  }

  /**
   * {@return a rank-4 float64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Double> create(double[][][][] data) {
    return Tensor.create(data, Double.class);
  }

  /**
   * {@return a rank-5 float64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Double> create(double[][][][][] data) {
    return Tensor.create(data, Double.class);
  }

  /**
   * {@return a rank-6 float64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Double> create(double[][][][][][] data) {
    return Tensor.create(data, Double.class);
  }

  /**
   * {@return a scalar int32}
   *
   * @param data what to copy
   */
  public static Tensor<Integer> create(int data) {
    return Tensor.create(data, Integer.class);
  }

  /**
   * {@return a rank-1 int32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Integer> create(int[] data) {
    return Tensor.create(data, Integer.class);
  }

  /**
   * {@return a rank-2 int32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Integer> create(int[][] data) {
    return Tensor.create(data, Integer.class);
  }

  /**
   * {@return a rank-3 int32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Integer> create(int[][][] data) {
    return Tensor.create(data, Integer.class);
  }

  /**
   * {@return a rank-4 int32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Integer> create(int[][][][] data) {
    return Tensor.create(data, Integer.class);
  }

  /**
   * {@return a rank-5 int32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Integer> create(int[][][][][] data) {
    return Tensor.create(data, Integer.class);
  }

  /**
   * {@return a rank-6 int32 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Integer> create(int[][][][][][] data) {
    return Tensor.create(data, Integer.class);
  }

  /**
   * {@return a scalar string}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(String data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-1 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(String[] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-2 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(String[][] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-3 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(String[][][] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-4 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(String[][][][] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-5 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(String[][][][][] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-6 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(String[][][][][][] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a scalar int64}
   *
   * @param data what to copy
   */
  public static Tensor<Long> create(long data) {
    return Tensor.create(data, Long.class);
  }

  /**
   * {@return a rank-1 int64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Long> create(long[] data) {
    return Tensor.create(data, Long.class);
  }

  /**
   * {@return a rank-2 int64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Long> create(long[][] data) {
    return Tensor.create(data, Long.class);
  }

  /**
   * {@return a rank-3 int64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Long> create(long[][][] data) {
    return Tensor.create(data, Long.class);
  }

  /**
   * {@return a rank-4 int64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Long> create(long[][][][] data) {
    return Tensor.create(data, Long.class);
  }

  /**
   * {@return a rank-5 int64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Long> create(long[][][][][] data) {
    return Tensor.create(data, Long.class);
  }

  /**
   * {@return a rank-6 int64 tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Long> create(long[][][][][][] data) {
    return Tensor.create(data, Long.class);
  }

  /**
   * {@return a scalar bool}
   *
   * @param data what to copy
   */
  public static Tensor<Boolean> create(boolean data) {
    return Tensor.create(data, Boolean.class);
  }

  /**
   * {@return a rank-1 bool tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Boolean> create(boolean[] data) {
    return Tensor.create(data, Boolean.class);
  }

  /**
   * {@return a rank-2 bool tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Boolean> create(boolean[][] data) {
    return Tensor.create(data, Boolean.class);
  }

  /**
   * {@return a rank-3 bool tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Boolean> create(boolean[][][] data) {
    return Tensor.create(data, Boolean.class);
  }

  /**
   * {@return a rank-4 bool tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Boolean> create(boolean[][][][] data) {
    return Tensor.create(data, Boolean.class);
  }

  /**
   * {@return a rank-5 bool tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Boolean> create(boolean[][][][][] data) {
    return Tensor.create(data, Boolean.class);
  }

  /**
   * {@return a rank-6 bool tensor}
   *
   * @param data what to copy
   */
  public static Tensor<Boolean> create(boolean[][][][][][] data) {
    return Tensor.create(data, Boolean.class);
  }

  /**
   * {@return a scalar string}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(byte[] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-1 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(byte[][] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-2 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(byte[][][] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-3 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(byte[][][][] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-4 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(byte[][][][][] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-5 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(byte[][][][][][] data) {
    return Tensor.create(data, String.class);
  }

  /**
   * {@return a rank-6 string tensor}
   *
   * @param data what to copy
   */
  public static Tensor<String> create(byte[][][][][][][] data) {
    return Tensor.create(data, String.class);
  }
}
