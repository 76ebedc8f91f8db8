package org.tensorflow.types;

/** Stands for TensorFlow's {@code complex64} in a type such as {@code Operand<Complex64>}. It has no instances. */
public abstract class Complex64 {
  private Complex64() {}
}
