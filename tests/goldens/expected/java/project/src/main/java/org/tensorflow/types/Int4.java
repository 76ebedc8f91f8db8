package org.tensorflow.types;

/** Stands for TensorFlow's {@code int4} in a type such as {@code Operand<Int4>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class Int4 extends Number {
  private Int4() {}
}
