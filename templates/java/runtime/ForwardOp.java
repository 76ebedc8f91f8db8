package org.tensorflow;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * An op on the way forward: a node of a graph, or a call that a tape recorded. Its lists are flattened. {@code attrs}
 * gives an attr as {@link GradientStep#attr} does, or null if there is no such attr. {@code ownRule} is null unless it
 * stands for several nodes.
 */
record ForwardOp(String type, List<Output<?>> inputs, List<Output<?>> outputs, Function<String, Object> attrs,
    Consumer<RuleStep> ownRule) {
  ForwardOp(String type, List<Output<?>> inputs, List<Output<?>> outputs, Function<String, Object> attrs) {
    this(type, inputs, outputs, attrs, null);
  }

  /** How many tensors an input or an output has. */
  static int length(OpDefinition.Arg arg, Function<String, Object> attrs) {
    Object length = arg.isList() ? attrs.apply(arg.lengthAttr()) : 1L;
    return length instanceof List<?> types ? types.size() : ((Long) length).intValue();
  }
}
