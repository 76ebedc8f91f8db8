package org.tensorflow.types;

/** Stands for TensorFlow's {@code qint8} in a type such as {@code Operand<QInt8>}. It has no instances. */
public abstract class QInt8 {
  private QInt8() {}
}
