package org.tensorflow.types;

/** Stands for TensorFlow's {@code float16} in a type such as {@code Operand<Half>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class Half extends Number {
  private Half() {}
}
