package org.tensorflow.types;

/** Stands for TensorFlow's {@code qint16} in a type such as {@code Operand<QInt16>}. It has no instances. */
public abstract class QInt16 {
  private QInt16() {}
}
