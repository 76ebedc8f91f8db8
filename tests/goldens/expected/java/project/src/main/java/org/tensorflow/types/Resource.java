package org.tensorflow.types;

/** Stands for TensorFlow's {@code resource} in a type such as {@code Operand<Resource>}. It has no instances. */
public abstract class Resource {
  private Resource() {}
}
