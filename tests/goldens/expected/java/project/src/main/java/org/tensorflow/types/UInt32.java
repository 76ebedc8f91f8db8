package org.tensorflow.types;

/** Stands for TensorFlow's {@code uint32} in a type such as {@code Operand<UInt32>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class UInt32 extends Number {
  private UInt32() {}
}
