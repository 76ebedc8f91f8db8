package org.tensorflow.types;

/** Stands for TensorFlow's {@code float4_e2m1fn} in a type such as {@code Operand<Float4E2M1FN>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class Float4E2M1FN extends Number {
  private Float4E2M1FN() {}
}
