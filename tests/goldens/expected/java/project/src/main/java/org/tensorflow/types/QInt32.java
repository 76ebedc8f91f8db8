package org.tensorflow.types;

/** Stands for TensorFlow's {@code qint32} in a type such as {@code Operand<QInt32>}. It has no instances. */
public abstract class QInt32 {
  private QInt32() {}
}
