package org.tensorflow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Differentiates a {@link Graph#whileLoop} by a second loop of as many turns. No value is kept from the way forward, so
 * a body whose gradient needs one is refused.
 */
final class LoopGradient {
  // How far each lies before a variable's Exit, by first inputs.
  private static final int SWITCH = 1;
  private static final int MERGE = 2;

  private final RuleStep step;
  private final Output<?> turns;
  /** The positions of the variables that a gradient passes through. */
  private final List<Integer> carried;

  private LoopGradient(RuleStep step, Output<?> turns) {
    this.step = step;
    this.turns = turns;
    List<Output<?>> ends = step.forward.outputs();
    Set<GraphOperation> reached = Reach.from(
        IntStream.range(0, ends.size()).filter(at -> step.flowing[at] != null).mapToObj(at -> ends.get(at).node()).toList(),
        node -> Set.of("Enter", "LoopCond").contains(node.type())
            ? List.of() : node.inputs().stream().map(Output::node).toList());
    carried = IntStream.range(0, ends.size()).filter(at -> reached.contains(before(at, SWITCH).node())).boxed().toList();
  }

  /** Adds a loop that also counts its turns, and describes it as one op. */
  static ForwardOp addLoop(Graph graph, List<Output<?>> starts, Graph.WhileSubgraphBuilder condition,
      Graph.WhileSubgraphBuilder body, String name) {
    int count = starts.size();
    List<Output<?>> all = new ArrayList<>(starts);
    all.add(number(graph, name, 0));
    Output<?>[] ends = WhileLoop.add(graph, all,
        (part, inputs, outputs) -> condition.buildSubgraph(part, Arrays.copyOf(inputs, count), outputs),
        (part, inputs, outputs) -> {
          Output<?>[] own = new Output<?>[count];
          body.buildSubgraph(part, Arrays.copyOf(inputs, count), own);
          System.arraycopy(own, 0, outputs, 0, count);
          outputs[count] = with(part, "AddV2", inputs[count], 1);
        }, name);
    return new ForwardOp("whileLoop", starts, List.of(ends).subList(0, count), attr -> null,
        step -> new LoopGradient(step, ends[count]).differentiate());
  }

  private void differentiate() {
    List<Output<?>> starts = new ArrayList<>(List.of(turns));
    carried.forEach(at -> starts.add(step.gradientOrZeros(at)));
    Output<?>[] ends = WhileLoop.add(turns.node().graph, starts,
        (part, inputs, outputs) -> outputs[0] = with(part, "Greater", inputs[0], 0), this::turnBack, "gradient_loop");
    for (int i = 0; i < carried.size(); i++) {
      step.given[carried.get(i)] = ends[i + 1];
    }
  }

  private void turnBack(Graph part, Output<?>[] inputs, Output<?>[] outputs) {
    List<Output<?>> x = new ArrayList<>();
    List<Output<?>> y = new ArrayList<>();
    Map<Operation, ForwardOp> edges = new HashMap<>();
    for (int at : carried) {
      x.add(before(at, SWITCH).op().output(1));
      y.add(before(at, MERGE).node().inputs().get(1).node().inputs().getFirst());
      edges.put(x.getLast().op(), new ForwardOp("Switch", List.of(), List.of(x.getLast()), attr -> null));
    }
    GraphGradients ops = new GraphGradients(part, null);
    Output<?>[] found;
    try {
      found = new Backward(ops, GraphGradients.before(y, edges)).flow(y, List.of(inputs).subList(1, inputs.length), x);
    } catch (IllegalArgumentException e) { // A rule has used a node of the other loop.
      throw step.refusal("its body has a " + ops.current.type() + ", whose gradient needs the values of each turn");
    }
    outputs[0] = with(part, "Sub", inputs[0], 1);
    for (int i = 1; i < outputs.length; i++) {
      outputs[i] = found[i - 1] == null ? ops.one("ZerosLike", inputs[i]) : ops.own(found[i - 1]);
    }
  }

  private Output<?> before(int variable, int steps) {
    Output<?> output = step.forward.outputs().get(variable);
    for (int i = 0; i < steps; i++) {
      output = output.node().inputs().getFirst();
    }
    return output;
  }

  private static Output<?> with(Graph graph, String op, Output<?> count, long other) {
    return graph.opBuilder(op, "turns").addInput(count).addInput(number(graph, op, other)).build().output(0);
  }

  private static Output<?> number(Graph graph, String user, long value) {
    try (Tensor<Long> tensor = Tensors.create(value)) {
      return graph.opBuilder("Const", user + "_turns").setAttr("dtype", DataType.INT64).setAttr("value", tensor).build()
          .output(0);
    }
  }
}
