package org.tensorflow.types;

/** Stands for TensorFlow's {@code quint8} in a type such as {@code Operand<QUInt8>}. It has no instances. */
public abstract class QUInt8 {
  private QUInt8() {}
}
