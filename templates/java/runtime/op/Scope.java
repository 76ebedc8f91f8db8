package org.tensorflow.op;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.tensorflow.ExecutionEnvironment;
import org.tensorflow.Graph;
import org.tensorflow.Operand;
import org.tensorflow.Operation;
import org.tensorflow.OperationBuilder;
import org.tensorflow.Output;

/**
 * Says where new operations go: their graph, names, control dependencies and device. It is immutable.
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

  private final Graph graph;
  private final String prefix;
  private final String opName;
  private final List<Operation> controls;
  private final String device;

  /** Makes a top-level scope. Names are unique across all the scopes of a graph. */
  public Scope(ExecutionEnvironment env) {
    this((Graph) Objects.requireNonNull(env, "env"), "", null, List.of(), "");
  }

  private Scope(Graph graph, String prefix, String opName, List<Operation> controls, String device) {
    this.graph = graph;
    this.prefix = prefix;
    this.opName = opName;
    this.controls = controls;
    this.device = device;
  }

  /** Returns where operations are added. */
  public ExecutionEnvironment env() {
    return graph;
  }

  /** Returns the graph to which operations are added. */
  public Graph graph() {
    return graph;
  }

  /** Returns a scope whose operations are named {@code childScopeName/...}, with a suffix if that is taken. */
  public Scope withSubScope(String childScopeName) {
    return new Scope(graph, makeOpName(childScopeName) + "/", null, controls, device);
  }

  /** Returns a scope whose operations get this name in place of their op's, with a suffix if it is taken. */
  public Scope withName(String opName) {
    return new Scope(graph, prefix, checked(opName), controls, device);
  }

  /** Returns a scope whose operations wait for those that produce {@code controls}, and for no others. */
  public Scope withControlDependencies(Iterable<? extends Operand<?>> controls) {
    return withControlDependencies(
        Arrays.stream(Operands.asOutputs(controls)).map(Output::op).toArray(Operation[]::new));
  }

  /** Returns a scope whose operations wait for {@code controls}, which need have no outputs, and for no others. */
  public Scope withControlDependencies(Operation... controls) {
    return new Scope(graph, prefix, opName, List.of(controls), device);
  }

  /** Returns a scope whose operations are placed on a device, such as {@code "/device:CPU:0"}. */
  public Scope withDevice(String device) {
    return new Scope(graph, prefix, opName, controls, Objects.requireNonNull(device, "device"));
  }

  /** Returns a full name that has not been returned before, from {@link #withName} or else {@code defaultName}. */
  public String makeOpName(String defaultName) {
    return graph.uniqueName(prefix + (opName == null ? checked(defaultName) : opName));
  }

  /** Gives an operation this scope's control dependencies and device. */
  public OperationBuilder applyControlDependencies(OperationBuilder builder) {
    for (Operation control : controls) {
      builder.addControlInput(control);
    }
    return device.isEmpty() ? builder : builder.setDevice(device);
  }

  /** Starts to describe an operation with this scope's name, control dependencies and device. */
  public OperationBuilder opBuilder(String type) {
    String name = graph.uniqueName(prefix + (opName == null ? type.replace('>', '_') : opName));
    return applyControlDependencies(graph.opBuilder(type, name));
  }

  private static String checked(String name) {
    if (name == null || !NAME.matcher(name).matches()) {
      throw new IllegalArgumentException("invalid name '" + name + "': it must match " + NAME);
    }
    return name;
  }
}
