package org.tensorflow;

/**
 * Describes an operation, and then adds it to a graph or runs it. It is for one thread and one {@link #build}.
 *
 * <pre>{@code
 * Output<Float> x = graph.opBuilder("Placeholder", "x").setAttr("dtype", DataType.FLOAT).build().output(0);
 * }</pre>
 */
public interface OperationBuilder {
  /**
   * Adds the operation to the graph, or runs it.
   *
   * @return the operation
   */
  Operation build();

  /**
   * Adds the next input.
   *
   * @param input its value
   * @return this builder
   */
  OperationBuilder addInput(Output<?> input);

  /**
   * Adds the next input, which is a list.
   *
   * @param inputs its values
   * @return this builder
   */
  OperationBuilder addInputList(Output<?>[] inputs);

  /**
   * Makes the operation wait for another. An eager session refuses this, since it runs operations in order.
   *
   * @param control what must finish first
   * @return this builder
   */
  OperationBuilder addControlInput(Operation control);

  /**
   * Places the operation on a device.
   *
   * @param device a name such as {@code "/device:CPU:0"}
   * @return this builder
   */
  OperationBuilder setDevice(String device);

  /**
   * Sets a string attr to text, or to the bytes of a {@link BinaryString}.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, String value);

  /**
   * Sets a string attr to bytes.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, byte[] value);

  /**
   * Sets an int attr.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, long value);

  /**
   * Sets a float attr.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, float value);

  /**
   * Sets a bool attr.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, boolean value);

  /**
   * Sets a type attr.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, DataType value);

  /**
   * Sets a shape attr.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, Shape value);

  /**
   * Sets a tensor attr. The tensor may be changed or closed as soon as this returns.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, Tensor<?> value);

  /**
   * Sets a func attr, and makes the function known where the operation goes.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, GraphFunction value);

  /**
   * Sets a list(string) attr to texts, or to the bytes of {@link BinaryString}s.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, String[] value);

  /**
   * Sets a list(string) attr to byte strings.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, byte[][] value);

  /**
   * Sets a list(int) attr.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, long[] value);

  /**
   * Sets a list(float) attr.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, float[] value);

  /**
   * Sets a list(bool) attr.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, boolean[] value);

  /**
   * Sets a list(type) attr.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, DataType[] value);

  /**
   * Sets a list(shape) attr.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, Shape[] value);

  /**
   * Sets a list(tensor) attr. The tensors may be changed or closed as soon as this returns.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, Tensor<?>[] value);

  /**
   * Sets a list(func) attr, and makes the functions known where the operation goes.
   *
   * @param name the attr's name
   * @param value its value
   * @return this builder
   */
  OperationBuilder setAttr(String name, GraphFunction[] value);
}
