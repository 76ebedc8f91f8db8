package org.tensorflow.train;

import java.util.Objects;
import org.tensorflow.DataType;
import org.tensorflow.Graph;
import org.tensorflow.Operand;
import org.tensorflow.Operation;
import org.tensorflow.OperationBuilder;
import org.tensorflow.Output;
import org.tensorflow.Shape;
import org.tensorflow.op.Scope;

/**
 * A tensor that operations can change, in a graph or an eager session. As an operand it stands for its value, and as
 * what to differentiate by, for itself. Every {@link org.tensorflow.GradientTape} follows it.
 *
 * @param <T> the type of its elements
 */
public final class Variable<T> implements Operand<T> {
  private final Scope scope;
  private final String name;
  private final DataType type;
  private final Shape shape;
  private final Output<?> handle;
  private final Operation initializer;
  /** Null unless it is in a graph. */
  private final Output<T> value;

  private Variable(Scope scope, String name, Output<T> initial) {
    this.scope = scope;
    this.name = Objects.requireNonNull(name, "name");
    type = initial.dataType();
    shape = initial.shape();
    handle = scope.applyControlDependencies(scope.env().opBuilder("VarHandleOp", name))
        .setAttr("dtype", type).setAttr("shape", shape).build().output(0);
    initializer = assign(initial);
    value = scope.env() instanceof Graph ? read() : null;
  }

  /**
   * Makes a variable. In a graph, run its {@link #initializer}, or restore it, before it is used.
   *
   * @param <T> the type of its elements
   * @param scope where its operations go
   * @param name what the graph and a {@link org.tensorflow.Checkpoint} call it
   * @param initial its first value, which gives its type and shape
   * @return the variable
   */
  public static <T> Variable<T> create(Scope scope, String name, Operand<T> initial) {
    return new Variable<>(scope, name, initial.asOutput());
  }

  /**
   * {@return what stands for an operand as the {@code x} of a gradient: a variable's handle, or else itself}
   *
   * @param operand a variable, or any other operand
   */
  public static Output<?> sourceOf(Operand<?> operand) {
    return operand instanceof Variable<?> variable ? variable.handle : operand.asOutput();
  }

  /** {@return what a checkpoint calls it} */
  public String name() {
    return name;
  }

  /** {@return where its operations go} */
  public Scope scope() {
    return scope;
  }

  /** {@return the type of its elements} */
  public DataType dataType() {
    return type;
  }

  /** {@return its shape, or in a graph what is known of that} */
  public Shape shape() {
    return shape;
  }

  /** {@return what ops such as {@code ResourceApplyAdam} and {@code ResourceGather} take} */
  public Output<?> handle() {
    return handle;
  }

  /** {@return the operation that gives it its first value} Eagerly, it has run already. */
  public Operation initializer() {
    return initializer;
  }

  /** {@return its present value; or in a graph its value, read once in each run} */
  @Override
  public Output<T> asOutput() {
    return value == null ? read() : value;
  }

  /** {@return a new read of its value, which later changes leave as it is} */
  public Output<T> read() {
    return on("ReadVariableOp").setAttr("dtype", type).build().output(0);
  }

  /**
   * {@return an operation that gives it another value}
   *
   * @param other a value of its shape
   */
  public Operation assign(Operand<T> other) {
    return changedBy("AssignVariableOp", other).setAttr("validate_shape", true).build();
  }

  /**
   * {@return an operation that adds to it}
   *
   * @param other a value of its shape
   */
  public Operation assignAdd(Operand<T> other) {
    return changedBy("AssignAddVariableOp", other).build();
  }

  /**
   * {@return an operation that subtracts from it}
   *
   * @param other a value of its shape
   */
  public Operation assignSub(Operand<T> other) {
    return changedBy("AssignSubVariableOp", other).build();
  }

  private OperationBuilder on(String op) {
    return scope.opBuilder(op).addInput(handle);
  }

  private OperationBuilder changedBy(String op, Operand<T> other) {
    return on(op).addInput(other.asOutput()).setAttr("dtype", type);
  }
}
