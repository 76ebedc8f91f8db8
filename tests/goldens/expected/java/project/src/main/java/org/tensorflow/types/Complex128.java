package org.tensorflow.types;

/** Stands for TensorFlow's {@code complex128} in a type such as {@code Operand<Complex128>}. It has no instances. */
public abstract class Complex128 {
  private Complex128() {}
}
