package org.tensorflow.types;

/** Stands for TensorFlow's {@code uint2} in a type such as {@code Operand<UInt2>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class UInt2 extends Number {
  private UInt2() {}
}
