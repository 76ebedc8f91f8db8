package org.tensorflow.types;

/** Stands for TensorFlow's {@code float8_e5m2fnuz} in a type such as {@code Operand<Float8E5M2FNUZ>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class Float8E5M2FNUZ extends Number {
  private Float8E5M2FNUZ() {}
}
