package org.tensorflow.types;

/** Stands for TensorFlow's {@code quint16} in a type such as {@code Operand<QUInt16>}. It has no instances. */
public abstract class QUInt16 {
  private QUInt16() {}
}
