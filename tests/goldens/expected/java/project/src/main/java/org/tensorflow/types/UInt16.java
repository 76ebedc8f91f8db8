package org.tensorflow.types;

/** Stands for TensorFlow's {@code uint16} in a type such as {@code Operand<UInt16>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class UInt16 extends Number {
  private UInt16() {}
}
