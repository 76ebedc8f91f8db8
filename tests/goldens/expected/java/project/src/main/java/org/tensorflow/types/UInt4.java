package org.tensorflow.types;

/** Stands for TensorFlow's {@code uint4} in a type such as {@code Operand<UInt4>}. It has no instances. */
@SuppressWarnings("serial")
public abstract class UInt4 extends Number {
  private UInt4() {}
}
