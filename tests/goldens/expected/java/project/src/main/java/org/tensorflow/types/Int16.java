package org.tensorflow.types;

/** Stands for TensorFlow's {@code int16} in a type such as {@code Operand<Int16>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class Int16 extends Number {
  private Int16() {}
}
