package org.tensorflow;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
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
    Reach.<Output<?>>from(y, output -> {
      List<Output<?>> inputs = output.node().inputs();
      inputs.forEach(input -> dependents.computeIfAbsent(input, key -> new ArrayList<>()).add(output));
      return inputs;
    });
    Function<Output<?>, Collection<? extends Output<?>>> forward =
        output -> dependents.getOrDefault(output, List.of());
    for (Output<?> output : Reach.from(x.stream().map(forward).flatMap(Collection::stream).toList(), forward)) {
      GraphOperation operation = output.node();
      if (operation.type().equals("Exit") && !loopEnds.contains(output)) {
        throw refusal(operation, "it ends a loop that whileLoop did not add");
      }
      if (NEED_A_VALUE.contains(operation.type()) && isReference(operation.inputs().get(0))) {
        throw refusal(operation, "it reads a variable directly. Put an Identity between them");
      }
    }
  }

  private static boolean isReference(Output<?> output) {
    return output.node().isReference(output.index());
  }

  private static RuntimeException refusal(Operation operation, String cause) {
    String message = "TensorFlow cannot differentiate " + operation + ": " + cause + ".";
    return TensorFlowException.from(TensorFlowException.Code.UNIMPLEMENTED, message);
  }
}
