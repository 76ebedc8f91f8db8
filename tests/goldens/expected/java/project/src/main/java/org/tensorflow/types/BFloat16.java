package org.tensorflow.types;

/** Stands for TensorFlow's {@code bfloat16} in a type such as {@code Operand<BFloat16>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class BFloat16 extends Number {
  private BFloat16() {}
}
