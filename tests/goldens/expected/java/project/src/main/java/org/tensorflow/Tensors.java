package org.tensorflow;

import java.nio.charset.Charset;

/** Makes typed tensors from Java's scalars and arrays. A {@code String} or a {@code byte[]} is one string element. */
public final class Tensors {
  private Tensors() {}

  /** Makes a scalar string in an encoding other than UTF-8. */
  public static Tensor<String> create(String data, Charset charset) {
    return create(data.getBytes(charset));
  }

  /** Makes a scalar float32. */
  public static Tensor<Float> create(float data) {
    return Tensor.create(data, Float.class);
  }

  /** Makes a rank-1 float32 tensor. */
  public static Tensor<Float> create(float[] data) {
    return Tensor.create(data, Float.class);
  }

  /** Makes a rank-2 float32 tensor. */
  public static Tensor<Float> create(float[][] data) {
    return Tensor.create(data, Float.class);
  }

  /** Makes a rank-3 float32 tensor. */
  public static Tensor<Float> create(float[][][] data) {
    return Tensor.create(data, Float.class);
  }

  /** Makes a rank-4 float32 tensor. */
  public static Tensor<Float> create(float[][][][] data) {
    return Tensor.create(data, Float.class);
  }

  /** Makes a rank-5 float32 tensor. */
  public static Tensor<Float> create(float[][][][][] data) {
    return Tensor.create(data, Float.class);
  }

  /** Makes a rank-6 float32 tensor. */
  public static Tensor<Float> create(float[][][][][][] data) {
    return Tensor.create(data, Float.class);
  }

  /** Makes a scalar float64. */
  public static Tensor<Double> create(double data) {
    return Tensor.create(data, Double.class);
  }

  /** Makes a rank-1 float64 tensor. */
  public static Tensor<Double> create(double[] data) {
    return Tensor.create(data, Double.class);
  }

  /** Makes a rank-2 float64 tensor. */
  public static Tensor<Double> create(double[][] data) {
    return Tensor.create(data, Double.class);
  }

  /** Makes a rank-3 float64 tensor. */
  public static Tensor<Double> create(double[][][] data) {
    return Tensor.create(data, Double.class);
  }

  /** Makes a rank-4 float64 tensor. */
  public static Tensor<Double> create(double[][][][] data) {
    return Tensor.create(data, Double.class);
  }

  /** Makes a rank-5 float64 tensor. */
  public static Tensor<Double> create(double[][][][][] data) {
    return Tensor.create(data, Double.class);
  }

  /** Makes a rank-6 float64 tensor. */
  public static Tensor<Double> create(double[][][][][][] data) {
    return Tensor.create(data, Double.class);
  }

  /** Makes a scalar int32. */
  public static Tensor<Integer> create(int data) {
    return Tensor.create(data, Integer.class);
  }

  /** Makes a rank-1 int32 tensor. */
  public static Tensor<Integer> create(int[] data) {
    return Tensor.create(data, Integer.class);
  }

  /** Makes a rank-2 int32 tensor. */
  public static Tensor<Integer> create(int[][] data) {
    return Tensor.create(data, Integer.class);
  }

  /** Makes a rank-3 int32 tensor. */
  public static Tensor<Integer> create(int[][][] data) {
    return Tensor.create(data, Integer.class);
  }

  /** Makes a rank-4 int32 tensor. */
  public static Tensor<Integer> create(int[][][][] data) {
    return Tensor.create(data, Integer.class);
  }

  /** Makes a rank-5 int32 tensor. */
  public static Tensor<Integer> create(int[][][][][] data) {
    return Tensor.create(data, Integer.class);
  }

  /** Makes a rank-6 int32 tensor. */
  public static Tensor<Integer> create(int[][][][][][] data) {
    return Tensor.create(data, Integer.class);
  }

  /** Makes a scalar string. */
  public static Tensor<String> create(String data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-1 string tensor. */
  public static Tensor<String> create(String[] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-2 string tensor. */
  public static Tensor<String> create(String[][] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-3 string tensor. */
  public static Tensor<String> create(String[][][] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-4 string tensor. */
  public static Tensor<String> create(String[][][][] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-5 string tensor. */
  public static Tensor<String> create(String[][][][][] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-6 string tensor. */
  public static Tensor<String> create(String[][][][][][] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a scalar int64. */
  public static Tensor<Long> create(long data) {
    return Tensor.create(data, Long.class);
  }

  /** Makes a rank-1 int64 tensor. */
  public static Tensor<Long> create(long[] data) {
    return Tensor.create(data, Long.class);
  }

  /** Makes a rank-2 int64 tensor. */
  public static Tensor<Long> create(long[][] data) {
    return Tensor.create(data, Long.class);
  }

  /** Makes a rank-3 int64 tensor. */
  public static Tensor<Long> create(long[][][] data) {
    return Tensor.create(data, Long.class);
  }

  /** Makes a rank-4 int64 tensor. */
  public static Tensor<Long> create(long[][][][] data) {
    return Tensor.create(data, Long.class);
  }

  /** Makes a rank-5 int64 tensor. */
  public static Tensor<Long> create(long[][][][][] data) {
    return Tensor.create(data, Long.class);
  }

  /** Makes a rank-6 int64 tensor. */
  public static Tensor<Long> create(long[][][][][][] data) {
    return Tensor.create(data, Long.class);
  }

  /** Makes a scalar bool. */
  public static Tensor<Boolean> create(boolean data) {
    return Tensor.create(data, Boolean.class);
  }

  /** Makes a rank-1 bool tensor. */
  public static Tensor<Boolean> create(boolean[] data) {
    return Tensor.create(data, Boolean.class);
  }

  /** Makes a rank-2 bool tensor. */
  public static Tensor<Boolean> create(boolean[][] data) {
    return Tensor.create(data, Boolean.class);
  }

  /** Makes a rank-3 bool tensor. */
  public static Tensor<Boolean> create(boolean[][][] data) {
    return Tensor.create(data, Boolean.class);
  }

  /** Makes a rank-4 bool tensor. */
  public static Tensor<Boolean> create(boolean[][][][] data) {
    return Tensor.create(data, Boolean.class);
  }

  /** Makes a rank-5 bool tensor. */
  public static Tensor<Boolean> create(boolean[][][][][] data) {
    return Tensor.create(data, Boolean.class);
  }

  /** Makes a rank-6 bool tensor. */
  public static Tensor<Boolean> create(boolean[][][][][][] data) {
    return Tensor.create(data, Boolean.class);
  }

  /** Makes a scalar string. */
  public static Tensor<String> create(byte[] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-1 string tensor. */
  public static Tensor<String> create(byte[][] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-2 string tensor. */
  public static Tensor<String> create(byte[][][] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-3 string tensor. */
  public static Tensor<String> create(byte[][][][] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-4 string tensor. */
  public static Tensor<String> create(byte[][][][][] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-5 string tensor. */
  public static Tensor<String> create(byte[][][][][][] data) {
    return Tensor.create(data, String.class);
  }

  /** Makes a rank-6 string tensor. */
  public static Tensor<String> create(byte[][][][][][][] data) {
    return Tensor.create(data, String.class);
  }
}
