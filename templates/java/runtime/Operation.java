package org.tensorflow;

/** One use of an op: a node of a {@link Graph}, or a call that an {@link EagerSession} has run. */
public interface Operation {
  /** {@return its name, which in a graph is unique} */
  String name();

  /** {@return the registered name of its op, such as {@code "MatMul"}} */
  String type();

  /** {@return the device that it was asked to run on, or an empty string} */
  default String device() {
    return "";
  }

  /** {@return how many tensors it produces} */
  int numOutputs();

  /**
   * {@return one of the tensors that it produces}
   *
   * @param <T> the type of its elements, which is not checked
   * @param idx its position
   */
  <T> Output<T> output(int idx);

  /**
   * {@return some of the tensors that it produces}
   *
   * @param idx the position of the first
   * @param length how many
   */
  Output<?>[] outputList(int idx, int length);

  /**
   * {@return how many tensors are in an output}
   *
   * @param name the output's name in the op's definition
   */
  int outputListLength(String name);

  /**
   * {@return how many tensors are in an input}
   *
   * @param name the input's name in the op's definition
   */
  int inputListLength(String name);

  /**
   * {@return the node as a serialized {@code NodeDef}}
   *
   * @throws IllegalStateException if it was run eagerly
   */
  default byte[] toNodeDef() {
    throw new IllegalStateException(this + " is not a node of a graph");
  }
}
