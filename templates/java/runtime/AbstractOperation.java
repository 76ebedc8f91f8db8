package org.tensorflow;

import java.util.Objects;

/** What an {@link Output} asks of its operation, in a graph or an eager session. */
abstract class AbstractOperation implements Operation {
  @Override
  public <T> Output<T> output(int idx) {
    return new Output<>(this, Objects.checkIndex(idx, numOutputs()));
  }

  @Override
  public Output<?>[] outputList(int idx, int length) {
    Objects.checkFromIndexSize(idx, length, numOutputs());
    Output<?>[] outputs = new Output<?>[length];
    for (int i = 0; i < length; i++) {
      outputs[i] = output(idx + i);
    }
    return outputs;
  }

  @Override
  public String toString() {
    return "<" + type() + " '" + name() + "'>";
  }

  abstract Shape shape(int output);

  abstract DataType dtype(int output);

  abstract Tensor<?> tensor(int output);
}
