package org.tensorflow;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.tensorflow.train.Variable;

/**
 * Saves and restores variables by name, in TensorFlow's checkpoint format. A prefix such as {@code model/step-5} stands
 * for the files {@code model/step-5.index} and {@code model/step-5.data-*}.
 */
public final class Checkpoint {
  /** What Python's {@code tf.train.Checkpoint} puts after the name of a variable. */
  private static final String PYTHON_SUFFIX = "/.ATTRIBUTES/VARIABLE_VALUE";

  private Checkpoint() {}

  /**
   * Writes the present values of eager variables.
   *
   * @param prefix how the files' names start
   * @param variables what to save, each with a name of its own
   */
  public static void save(String prefix, List<? extends Variable<?>> variables) {
    List<String> names = names(variables);
    write(sessionOf(variables), prefix, names, variables.stream().<Output<?>>map(Variable::read).toList());
  }

  /**
   * Writes the values that a graph's variables have in a session.
   *
   * @param session a session of their graph
   * @param prefix how the files' names start
   * @param variables what to save, each with a name of its own
   */
  public static void save(Session session, String prefix, List<? extends Variable<?>> variables) {
    List<String> names = names(variables);
    Session.Runner runner = session.runner();
    variables.forEach(runner::fetch);
    try (EagerSession eager = EagerSession.create()) {
      write(eager, prefix, names, runner.run().stream().<Output<?>>map(GradientOps.in(eager)::constant).toList());
    }
  }

  /**
   * Gives eager variables their saved values. If one is missing or does not fit, none is changed.
   *
   * @param prefix how the files' names start
   * @param variables what to restore
   */
  public static void restore(String prefix, List<? extends Variable<?>> variables) {
    names(variables);
    List<Output<?>> values = read(sessionOf(variables), prefix, variables);
    for (int i = 0; i < values.size(); i++) {
      assign(variables.get(i), values.get(i));
    }
  }

  /**
   * Gives a graph's variables their saved values. If one is missing or does not fit, none is changed.
   *
   * @param session a session of their graph, which need not have initialised them
   * @param prefix how the files' names start
   * @param variables what to restore
   */
  public static void restore(Session session, String prefix, List<? extends Variable<?>> variables) {
    names(variables);
    try (EagerSession eager = EagerSession.create()) {
      List<Output<?>> values = read(eager, prefix, variables);
      // One at a time, since the first value of one variable may be computed from that of another.
      for (int i = 0; i < values.size(); i++) {
        if (!(variables.get(i).initializer() instanceof GraphOperation initializer)) {
          throw new IllegalArgumentException("an eager variable is in no Session. Restore it without one");
        }
        try (Tensor<?> value = values.get(i).tensor()) {
          session.runner().feed(initializer.inputs().get(1), value).addTarget(initializer).run();
        }
      }
    }
  }

  @SuppressWarnings("unchecked")
  private static <T> void assign(Variable<T> variable, Output<?> value) {
    variable.assign((Output<T>) value);
  }

  private static EagerSession sessionOf(List<? extends Variable<?>> variables) {
    if (variables.getFirst().scope().env() instanceof EagerSession session) {
      return session;
    }
    throw new IllegalArgumentException("the variables of a graph have values only in a Session. Give one");
  }

  private static List<String> names(List<? extends Variable<?>> variables) {
    if (variables.isEmpty()) {
      throw new IllegalArgumentException("give at least one variable");
    }
    List<String> names = variables.stream().map(Variable::name).toList();
    Set<String> seen = new HashSet<>(List.of(""));
    for (String name : names) {
      if (!seen.add(name)) {
        throw new IllegalArgumentException(
            "each variable in a checkpoint needs a name of its own, and '" + name + "' is not one");
      }
    }
    return names;
  }

  private static OperationBuilder start(EagerSession eager, String op, String prefix, List<String> keys) {
    if (prefix.isEmpty()) {
      throw new IllegalArgumentException("the prefix is empty");
    }
    byte[][] names = keys.stream().map(BinaryString::bytes).toArray(byte[][]::new);
    return eager.opBuilder(op, op).addInput(strings(eager, BinaryString.bytes(prefix)))
        .addInput(strings(eager, names)).addInput(strings(eager, new byte[names.length][0]));
  }

  private static Output<?> strings(EagerSession eager, Object bytes) {
    return GradientOps.in(eager).constant(Tensor.create(bytes, String.class));
  }

  private static void write(EagerSession eager, String prefix, List<String> names, List<Output<?>> values) {
    start(eager, "SaveV2", prefix, names).addInputList(values.toArray(Output<?>[]::new)).build();
  }

  private static List<Output<?>> read(EagerSession eager, String prefix, List<? extends Variable<?>> variables) {
    List<Output<?>> values = new ArrayList<>();
    for (Variable<?> variable : variables) {
      List<String> keys = List.of(variable.name(), variable.name() + PYTHON_SUFFIX);
      values.add(readFirst(eager, prefix, keys, variable.dataType()));
      if (!variable.shape().admits(values.getLast().shape())) {
        throw new IllegalArgumentException("the variable '" + variable.name() + "' has the shape " + variable.shape()
            + ", and its saved value " + values.getLast().shape());
      }
    }
    return values;
  }

  private static Output<?> readFirst(EagerSession eager, String prefix, List<String> keys, DataType type) {
    RuntimeException missing = null;
    for (String key : keys) {
      try {
        Output<?> value =
            start(eager, "RestoreV2", prefix, List.of(key)).setAttr("dtypes", new DataType[] {type}).build().output(0);
        value.shape(); // An async session reports an error only now.
        return value;
      } catch (RuntimeException e) {
        if (TensorFlowException.codeOf(e) != TensorFlowException.Code.NOT_FOUND) {
          throw e;
        }
        missing = missing == null ? e : missing;
      }
    }
    throw missing;
  }
}
