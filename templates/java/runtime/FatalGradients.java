package org.tensorflow;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Refuses the gradients for which TensorFlow's C++ library follows a null pointer, and so ends the process. */
final class FatalGradients {
  private static final Set<String> NEED_A_VALUE = Set.of("Asin", "Atanh", "Log1p", "Square");

  private FatalGradients() {}

  /** {@code loopEnds} are the results of {@link Graph#whileLoop}, which TensorFlow does know how to differentiate. */
  static void refuse(List<Output<?>> y, List<Output<?>> x, Set<Output<?>> loopEnds) {
    Map<Output<?>, List<Output<?>>> dependents = new HashMap<>();
    reach(y, output -> {
      List<Output<?>> inputs = output.op().inputs();
      inputs.forEach(input -> dependents.computeIfAbsent(input, key -> new ArrayList<>()).add(output));
      return inputs;
    });
    Function<Output<?>, List<Output<?>>> forward = output -> dependents.getOrDefault(output, List.of());
    for (Output<?> output : reach(x.stream().map(forward).flatMap(List::stream).toList(), forward)) {
      Operation operation = output.op();
      if (operation.type().equals("Exit") && !loopEnds.contains(output)) {
        throw refusal(operation, "it ends a loop that whileLoop did not add");
      }
      if (NEED_A_VALUE.contains(operation.type()) && operation.inputs().get(0).isReference()) {
        throw refusal(operation, "it reads a variable directly. Put an Identity between them");
      }
    }
  }

  private static Set<Output<?>> reach(Collection<Output<?>> start, Function<Output<?>, List<Output<?>>> next) {
    Set<Output<?>> reached = new HashSet<>();
    for (ArrayDeque<Output<?>> waiting = new ArrayDeque<>(start); !waiting.isEmpty(); ) {
      Output<?> output = waiting.remove();
      if (reached.add(output)) {
        waiting.addAll(next.apply(output));
      }
    }
    return reached;
  }

  private static RuntimeException refusal(Operation operation, String cause) {
    String message = "TensorFlow cannot differentiate " + operation + ": " + cause + ".";
    return TensorFlowException.from(TensorFlowException.Code.UNIMPLEMENTED.ordinal(), message);
  }
}
