package org.tensorflow.op;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.tensorflow.EagerSession;
import org.tensorflow.ExecutionEnvironment;
import org.tensorflow.Graph;
import org.tensorflow.Operand;
import org.tensorflow.Operation;
import org.tensorflow.OperationBuilder;
import org.tensorflow.Output;

/**
 * Says where new operations go: their graph or eager session, names, control dependencies and device. It is immutable.
 *
 * <pre>{@code
 * Scope layer = new Scope(graph).withSubScope("layer");
 * Constant.create(layer.withName("bias"), 1f);  // layer/bias
 * Constant.create(layer, 2f);                   // layer/Const
 * Constant.create(layer, 3f);                   // layer/Const_1
 * }</pre>
 */
public final class Scope {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9.][A-Za-z0-9_.\\-]*");

  private final ExecutionEnvironment env;
  private final String prefix;
  private final String opName;
  private final List<Operation> controls;
  private final String device;

  /**
   * Makes a top-level scope. Names are unique across all the scopes of a graph.
   *
   * @param env a graph or an eager session
   */
  public Scope(ExecutionEnvironment env) {
    this(Objects.requireNonNull(env, "env"), "", null, List.of(), "");
  }

  private Scope(ExecutionEnvironment env, String prefix, String opName, List<Operation> controls, String device) {
    this.env = env;
    this.prefix = prefix;
    this.opName = opName;
    this.controls = controls;
    this.device = device;
  }

  /** {@return where operations are added} */
  public ExecutionEnvironment env() {
    return env;
  }

  /**
   * {@return the graph to which operations are added}
   *
   * @throws IllegalStateException if they are run eagerly
   */
  public Graph graph() {
    if (env instanceof Graph graph) {
      return graph;
    }
    throw new IllegalStateException("this needs a Graph, but the scope runs operations eagerly");
  }

  /**
   * {@return a scope whose operations are named {@code childScopeName/...}, with a suffix if that is taken}
   *
   * @param childScopeName one part of a name, with no slash
   */
  public Scope withSubScope(String childScopeName) {
    return new Scope(env, makeOpName(childScopeName) + "/", null, controls, device);
  }

  /**
   * {@return a scope whose operations get this name in place of their op's, with a suffix if it is taken}
   *
   * @param opName one part of a name, with no slash
   */
  public Scope withName(String opName) {
    return new Scope(env, prefix, checked(opName), controls, device);
  }

  /**
   * {@return a scope whose operations wait for those that produce {@code controls}, and for no others}
   *
   * @param controls what must finish first
   */
  public Scope withControlDependencies(Iterable<? extends Operand<?>> controls) {
    return withControlDependencies(
        Arrays.stream(Operands.asOutputs(controls)).map(Output::op).toArray(Operation[]::new));
  }

  /**
   * {@return a scope whose operations wait for {@code controls}, which need have no outputs, and for no others}
   *
   * @param controls what must finish first
   */
  public Scope withControlDependencies(Operation... controls) {
    // An eager operation has run already.
    return env instanceof EagerSession ? this : new Scope(env, prefix, opName, List.of(controls), device);
  }

  /**
   * {@return a scope whose operations are placed on a device, such as {@code "/device:CPU:0"}}
   *
   * @param device its name
   */
  public Scope withDevice(String device) {
    return new Scope(env, prefix, opName, controls, Objects.requireNonNull(device, "device"));
  }

  /**
   * {@return a full name that has not been returned before, from {@link #withName} or else {@code defaultName}}
   *
   * @param defaultName one part of a name, with no slash
   */
  public String makeOpName(String defaultName) {
    return fullName(opName == null ? checked(defaultName) : opName);
  }

  /**
   * Gives an operation this scope's control dependencies and device.
   *
   * @param builder describes the operation
   * @return that builder
   */
  public OperationBuilder applyControlDependencies(OperationBuilder builder) {
    for (Operation control : controls) {
      builder.addControlInput(control);
    }
    return device.isEmpty() ? builder : builder.setDevice(device);
  }

  /**
   * Starts to describe an operation with this scope's name, control dependencies and device.
   *
   * @param type the op's registered name
   * @return a builder for one operation
   */
  public OperationBuilder opBuilder(String type) {
    return applyControlDependencies(env.opBuilder(type, fullName(opName == null ? type.replace('>', '_') : opName)));
  }

  /** Only a graph needs names to differ, and an eager session could not remember them all. */
  private String fullName(String name) {
    String full = prefix.isEmpty() ? name : prefix + name;
    return env instanceof Graph graph ? graph.uniqueName(full) : full;
  }

  private static String checked(String name) {
    if (name == null || !NAME.matcher(name).matches()) {
      throw new IllegalArgumentException("invalid name '" + name + "': it must match " + NAME);
    }
    return name;
  }
}
