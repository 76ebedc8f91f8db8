package org.tensorflow.types;

/** Stands for TensorFlow's {@code variant} in a type such as {@code Operand<Variant>}. It has no instances. */
public abstract class Variant {
  private Variant() {}
}
