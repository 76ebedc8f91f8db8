package org.tensorflow.types;

/** Stands for TensorFlow's {@code int2} in a type such as {@code Operand<Int2>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class Int2 extends Number {
  private Int2() {}
}
