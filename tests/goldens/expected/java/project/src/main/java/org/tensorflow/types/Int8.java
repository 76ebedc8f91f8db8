package org.tensorflow.types;

/** Stands for TensorFlow's {@code int8} in a type such as {@code Operand<Int8>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class Int8 extends Number {
  private Int8() {}
}
