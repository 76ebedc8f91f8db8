package org.tensorflow;

import static org.tensorflow.TensorFlowException.Code.INVALID_ARGUMENT;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The chain rule, for graphs and tapes alike. */
final class Backward {
  private final GradientOps ops;
  private final List<ForwardOp> forward;
  private final Set<Output<?>> varying = new HashSet<>();
  private final Map<Output<?>, List<Output<?>>> flowing = new HashMap<>();

  /** Each of {@code forward} comes after its inputs. */
  Backward(GradientOps ops, List<ForwardOp> forward) {
    this.ops = ops;
    this.forward = forward;
  }

  /** For each x. It is zeros if y depends on x only through ops such as Floor. An empty {@code dx} stands for ones. */
  List<Output<?>> gradients(List<Output<?>> y, List<Output<?>> x, List<Output<?>> dx) {
    if (!dx.isEmpty() && dx.size() != y.size()) {
      throw new IllegalArgumentException("dx has " + dx.size() + " elements, but y has " + y.size());
    }
    List<Output<?>> seeds = new ArrayList<>();
    for (int i = 0; i < y.size(); i++) {
      seeds.add(dx.isEmpty() ? ops.one("OnesLike", y.get(i)) : seed(dx.get(i), y.get(i)));
    }
    Output<?>[] found = flow(y, seeds, x);
    for (int i = 0; i < found.length; i++) {
      found[i] = ops.own(found[i] == null ? zeros(y, x.get(i), i) : found[i]);
    }
    return List.of(found);
  }

  /** Null for an x that no gradient reaches. */
  Output<?>[] flow(List<Output<?>> y, List<Output<?>> seeds, List<Output<?>> x) {
    findVarying(x);
    for (int i = 0; i < y.size(); i++) {
      add(y.get(i), seeds.get(i));
    }
    for (ForwardOp op : forward.reversed()) {
      if (hasAny(flowing.keySet(), op.outputs()) && hasAny(varying, op.inputs())) {
        RuleStep step = new RuleStep(ops, op, totals(op.outputs()), varying::contains);
        ops.begin(op);
        step.run();
        for (int i = 0; i < step.given.length; i++) {
          add(op.inputs().get(i), step.given[i]);
        }
        // No earlier op reads these, so an eager result can be freed.
        op.outputs().stream().filter(output -> !x.contains(output)).forEach(flowing::remove);
      }
    }
    return totals(x);
  }

  static boolean hasAny(Set<Output<?>> set, List<Output<?>> values) {
    for (Output<?> value : values) {
      if (set.contains(value)) {
        return true;
      }
    }
    return false;
  }

  private void add(Output<?> value, Output<?> gradient) {
    if (gradient != null && varying.contains(value)) {
      flowing.computeIfAbsent(value, key -> new ArrayList<>(2)).add(gradient);
    }
  }

  private Output<?>[] totals(List<Output<?>> values) {
    Output<?>[] totals = new Output<?>[values.size()];
    for (int i = 0; i < totals.length; i++) {
      List<Output<?>> terms = flowing.get(values.get(i));
      if (terms != null) {
        totals[i] = terms.size() == 1 ? terms.getFirst() : ops.one("AddN", terms);
        terms.clear();
        terms.add(totals[i]);
      }
    }
    return totals;
  }

  /** More than one pass is needed only where a graph has a loop. */
  private void findVarying(List<Output<?>> x) {
    varying.addAll(x);
    for (int known = 0; known < varying.size(); ) {
      known = varying.size();
      for (ForwardOp op : forward) {
        for (Output<?> output : hasAny(varying, op.inputs()) ? op.outputs() : List.<Output<?>>of()) {
          if (!varying.contains(output) && carries(op, output.dataType())) {
            varying.add(output);
          }
        }
      }
    }
  }

  /** Whole numbers carry a gradient only from an x of their own type. A string or a variant may hold real ones. */
  private boolean carries(ForwardOp op, DataType type) {
    return GradientOps.isInexact(type) || type.kind == DataType.Kind.OPAQUE
        || op.inputs().stream().anyMatch(input -> varying.contains(input) && input.dataType() == type);
  }

  private Output<?> seed(Output<?> dx, Output<?> y) {
    if (dx.dataType() != y.dataType()) {
      throw TensorFlowException.from(
          INVALID_ARGUMENT, "A dx is of type " + dx.dataType() + ", but its y is of type " + y.dataType() + ".");
    }
    List<Long> shape = GradientOps.knownShape(y);
    return shape != null && shape.equals(GradientOps.knownShape(dx))
        ? dx : ops.one("BroadcastTo", dx, ops.one("Shape", y));
  }

  private Output<?> zeros(List<Output<?>> y, Output<?> x, int position) {
    Map<Output<?>, List<Output<?>>> sources = new HashMap<>();
    forward.forEach(op -> op.outputs().forEach(output -> sources.put(output, op.inputs())));
    String problem = "No gradient flows from y to x[" + position + "], " + x;
    if (!Reach.<Output<?>>from(y, value -> sources.getOrDefault(value, List.of())).contains(x)) {
      throw TensorFlowException.from(INVALID_ARGUMENT, problem + ": y was not computed from it.");
    }
    if (x.dataType() != DataType.RESOURCE) {
      return ops.one("ZerosLike", x);
    }
    ForwardOp reader = forward.stream()
        .filter(op -> op.inputs().indexOf(x) == 0 && op.attrs().apply("dtype") != null).findFirst()
        .orElseThrow(() -> TensorFlowException.from(INVALID_ARGUMENT, problem + ", and its type is not known."));
    ops.begin(reader);
    return ops.one("ZerosLike", ops.apply("ReadVariableOp", List.of(x), "dtype", reader.attrs().apply("dtype")).get(0));
  }
}
