package org.tensorflow.types;

/** Stands for TensorFlow's {@code uint64} in a type such as {@code Operand<UInt64>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class UInt64 extends Number {
  private UInt64() {}
}
