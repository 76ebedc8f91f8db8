package org.tensorflow;

/** Where operations go: a {@link Graph}, which keeps them, or an {@link EagerSession}, which runs them. */
public interface ExecutionEnvironment {
  /**
   * Starts to describe an operation.
   *
   * @param type the op's registered name, such as {@code "MatMul"}
   * @param name the operation's name, which in a graph gets a suffix if it is taken
   * @return a builder for one operation
   */
  OperationBuilder opBuilder(String type, String name);
}
