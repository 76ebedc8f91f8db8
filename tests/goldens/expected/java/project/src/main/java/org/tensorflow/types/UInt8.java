package org.tensorflow.types;

/** Stands for TensorFlow's {@code uint8} in a type such as {@code Operand<UInt8>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class UInt8 extends Number {
  private UInt8() {}
}
