package org.tensorflow;

import static org.tensorflow.AbstractOperationBuilder.FUNCTION;
import static org.tensorflow.AbstractOperationBuilder.LIST;
import static org.tensorflow.AbstractOperationBuilder.LISTED_FUNCTION;
import static org.tensorflow.AbstractOperationBuilder.TENSOR;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Differentiates a call of a function: its body is repeated op by op, since the call kept none of its values. */
final class CallGradient {
  private final RuleStep step;
  private final GradientOps ops;
  private final boolean isEager;
  private final List<ForwardOp> repeated = new ArrayList<>();
  private boolean readsState;

  private CallGradient(RuleStep step) {
    this.step = step;
    ops = step.target;
    isEager = !(ops instanceof GraphGradients);
  }

  /** Refuses an op that is no call. */
  static void differentiate(RuleStep step) {
    CallGradient call = new CallGradient(step);
    Proto.Reader function = call.callee(step.forward.type(), step.forward.attrs());
    if (function == null) {
      step.refuse("it has no rule. Put a StopGradient after it, or give it one with GradientRules.register");
    }
    call.differentiate(function);
  }

  private Proto.Reader callee(String type, Function<String, Object> attrs) {
    boolean isCall = type.equals("PartitionedCall") || type.equals("StatefulPartitionedCall");
    return ops.function(isCall ? (String) attrs.apply("f") : type);
  }

  private void differentiate(Proto.Reader function) {
    List<Output<?>> arguments = after(step.forward.inputs(), step.forward.outputs());
    List<Output<?>> results = repeat(function, arguments);
    if (readsState && isEager) {
      step.refuse("its function reads state, which may have changed since. Run its ops one by one");
    }
    for (String type : readsState ? Reach.from(List.of(function.message(1).text(1)), this::usedBy) : List.<String>of()) {
      if (step.truth(step.matches(type, BuiltInRules.WRITES_STATE))) {
        step.refuse("its function changes the state that it reads, with " + type);
      }
    }
    List<Integer> reached = IntStream.range(0, results.size()).filter(at -> step.flowing[at] != null).boxed().toList();
    List<Integer> wanted = IntStream.range(0, arguments.size()).filter(step::wants).boxed().toList();
    List<Output<?>> seeds = pick(reached, at -> step.flowing[at]);
    // An update that waits for a gradient then waits for every read too.
    Output<?>[] found = new Backward(ops, repeated)
        .flow(pick(reached, results::get), readsState ? after(seeds, results) : seeds, pick(wanted, arguments::get));
    for (int i = 0; i < found.length; i++) {
      step.given[wanted.get(i)] = found[i];
    }
  }

  private List<Output<?>> after(List<Output<?>> values, List<Output<?>> others) {
    return ops.apply("IdentityN", List.of(Stream.concat(values.stream(), others.stream()).toList()))
        .subList(0, values.size());
  }

  /** The names of the ops and functions in the function of this name. */
  private List<String> usedBy(String name) {
    List<String> used = new ArrayList<>();
    Proto.Reader function = ops.function(name);
    for (Proto.Reader node : function == null ? List.<Proto.Reader>of() : function.messages(3)) {
      used.add(node.text(2));
      for (Proto.Reader attr : node.map(5, value -> value).values()) {
        attr.messages(FUNCTION).forEach(callee -> used.add(callee.text(1)));
        attr.message(LIST).messages(LISTED_FUNCTION).forEach(callee -> used.add(callee.text(1)));
      }
    }
    return used;
  }

  private List<Output<?>> repeat(Proto.Reader function, List<Output<?>> arguments) {
    Map<String, Output<?>> values = new HashMap<>();
    Iterator<Output<?>> given = arguments.iterator();
    function.message(1).messages(2).forEach(input -> values.put(input.text(1), given.next()));
    Map<String, Proto.Reader> nodes = new HashMap<>();
    function.messages(3).forEach(node -> nodes.put(node.text(1), node));
    Map<String, String> returned = function.map(4, CallGradient::text);
    Function<String, Output<?>> value = name -> values.containsKey(name) ? values.get(name)
        : (Output<?>) step.refuse("its function passes '" + name + "' as a list, or has a loop of nodes");

    for (String name : Reach.inOrder(nodesOf(returned.values()), name -> nodesOf(dataInputs(nodes.get(name))))) {
      String type = nodes.get(name).text(2);
      Map<String, Proto.Reader> attrs = nodes.get(name).map(5, each -> each);
      Proto.Reader direct = ops.function(type);
      Function<String, Object> attr = direct == null ? AttrValues.of(GradientOps.find(type), () -> attrs) : key -> null;
      List<Output<?>> inputs = pick(dataInputs(nodes.get(name)), value);
      Proto.Reader callee = callee(type, attr);
      Iterator<Output<?>> outputs =
          (callee == null ? repeat(GradientOps.find(type), inputs, attrs, attr) : repeat(callee, inputs)).iterator();
      for (OpDefinition.Arg output : direct == null
          ? GradientOps.find(type).outputs : direct.message(1).messages(3).stream().map(OpDefinition.Arg::new).toList()) {
        for (int i = 0, count = ForwardOp.length(output, attr); i < count; i++) {
          values.put(name + ":" + output.name() + ":" + i, outputs.next());
        }
      }
    }
    return pick(function.message(1).messages(3), output -> value.apply(returned.get(output.text(1))));
  }

  private List<Output<?>> repeat(
      OpDefinition op, List<Output<?>> inputs, Map<String, Proto.Reader> attrs, Function<String, Object> attr) {
    if (op.isStateful && !step.truth(step.matches(op.name, BuiltInRules.REPEATABLE))) {
      step.refuse("its function has a " + op.name + ", which may not give the same result twice");
    }
    if (op.isConstant && isEager) {
      Output<?> serialized = ops.constant(Tensor.create(attrs.get("value").message(TENSOR).toBytes(), String.class));
      return ops.apply("ParseTensor", List.of(serialized), "out_type", attr.apply("dtype"));
    }
    List<Object> grouped = new ArrayList<>();
    int taken = 0;
    for (OpDefinition.Arg input : op.inputs) {
      readsState |= input.is(DataType.RESOURCE);
      grouped.add(input.isList() ? inputs.subList(taken, taken += ForwardOp.length(input, attr)) : inputs.get(taken++));
    }
    List<Output<?>> outputs = ops.apply(op.name, grouped, attrs.keySet().stream().filter(op.attrTypes::containsKey)
        .flatMap(name -> Stream.of(name, attrs.get(name))).toArray());
    repeated.add(new ForwardOp(op.name, inputs, outputs, attr));
    return outputs;
  }

  private static <T> List<Output<?>> pick(List<T> keys, Function<T, Output<?>> value) {
    return keys.stream().map(value).toList();
  }

  private static List<String> dataInputs(Proto.Reader node) {
    return node.messages(3).stream().map(CallGradient::text).filter(input -> !input.startsWith("^")).toList();
  }

  private static List<String> nodesOf(Collection<String> tensors) {
    return tensors.stream().filter(name -> name.contains(":")).map(name -> name.split(":")[0]).toList();
  }

  private static String text(Proto.Reader bytes) {
    return new String(bytes.toBytes(), StandardCharsets.UTF_8);
  }
}
