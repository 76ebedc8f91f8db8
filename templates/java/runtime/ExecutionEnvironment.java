package org.tensorflow;

/** Where operations are added. These bindings build graphs, so it is always a {@link Graph}. */
public sealed interface ExecutionEnvironment permits Graph {
  /**
   * Starts to describe an operation.
   *
   * @param type the op's registered name, such as {@code "MatMul"}
   * @param name the node's name, which gets a suffix if it is taken
   */
  OperationBuilder opBuilder(String type, String name);
}
