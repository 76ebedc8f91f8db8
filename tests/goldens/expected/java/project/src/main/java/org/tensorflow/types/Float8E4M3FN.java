package org.tensorflow.types;

/** Stands for TensorFlow's {@code float8_e4m3fn} in a type such as {@code Operand<Float8E4M3FN>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class Float8E4M3FN extends Number {
  private Float8E4M3FN() {}
}
