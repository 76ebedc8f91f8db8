package org.tensorflow;

import static org.tensorflow.AbstractOperationBuilder.LIST;
import static org.tensorflow.AbstractOperationBuilder.TYPE;

import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.tensorflow.op.Scope;

/** Adds the nodes of one call of {@link Graph#addGradients}. */
final class GraphGradients extends GradientOps {
  private static final Map<String, List<Proto.Reader>> CPU_KERNELS = new ConcurrentHashMap<>();

  private final Graph graph;
  private final String prefix;
  private Map<String, Proto.Reader> functions;
  /** The op whose gradient is being added. */
  ForwardOp current;

  /** {@code wanted} is a prefix that no node has, or else null or empty. */
  GraphGradients(Graph graph, String wanted) {
    this.graph = graph;
    Set<String> taken = new HashSet<>();
    graph.operations().forEachRemaining(operation -> {
      String name = operation.name() + "/";
      for (int slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
        taken.add(name.substring(0, slash));
      }
    });
    if (taken.contains(wanted)) {
      throw new IllegalArgumentException("the prefix '" + wanted + "' is in use in the graph");
    }
    String free = wanted == null || wanted.isEmpty() ? "gradients" : wanted;
    for (int suffix = 1; taken.contains(free); suffix++) {
      free = "gradients_" + suffix;
    }
    prefix = free;
  }

  /** What the outputs are computed from, each after its inputs. {@code loops} has a loop by each of its last nodes. */
  static List<ForwardOp> before(List<Output<?>> outputs, Map<Operation, ForwardOp> loops) {
    Map<Operation, ForwardOp> known = new HashMap<>(loops);
    // A loop goes by its first result.
    Function<Output<?>, Operation> maker = output ->
        known.computeIfAbsent(output.op(), node -> forward(output.node())).outputs().getFirst().op();
    return Reach.inOrder(outputs.stream().map(maker).toList(), node -> known.get(node).inputs().stream().map(maker)
        .toList()).stream().map(known::get).toList();
  }

  @Override
  AbstractOperationBuilder<?> start(OpDefinition op) {
    GraphOperationBuilder builder = graph.opBuilder(op.name, graph.uniqueName(prefix + "/" + op.name));
    // It must not see a variable before the op on the way forward has.
    return op.isStateful && current != null ? builder.addControlInput(current.outputs().getFirst().op()) : builder;
  }

  @Override
  Scope scope() {
    return new Scope(graph).withSubScope(prefix.substring(prefix.lastIndexOf('/') + 1));
  }

  @Override
  Proto.Reader function(String name) {
    if (functions == null) {
      functions = new HashMap<>();
      GraphFunction.library(graph).stream().map(Proto.Reader::new)
          .forEach(function -> functions.put(function.message(1).text(1), function));
    }
    return functions.get(name);
  }

  @Override
  void begin(ForwardOp op) {
    current = op;
  }

  @Override
  Output<?> own(Output<?> gradient) {
    return one("Identity", gradient);
  }

  /** A graph would say only when it runs that a kernel is missing. */
  @Override
  Operation finish(AbstractOperationBuilder<?> builder) {
    Operation node = builder.build();
    List<Proto.Reader> kernels = CPU_KERNELS.computeIfAbsent(builder.type, GraphGradients::cpuKernels);
    Map<String, DataType> types = new TreeMap<>(attrsOf(node).entrySet().stream()
        .filter(attr -> attr.getValue().number(TYPE) != 0)
        .collect(Collectors.toMap(
            Map.Entry::getKey, attr -> AttrValues.typeOf(attr.getValue().number(TYPE)))));
    if (!kernels.isEmpty() && kernels.stream().noneMatch(kernel -> takes(kernel, types))) {
      throw TensorFlowException.from(TensorFlowException.Code.NOT_FOUND, builder.type + " has no kernel for " + types);
    }
    return node;
  }

  private static boolean takes(Proto.Reader kernel, Map<String, DataType> types) {
    return kernel.messages(3).stream().allMatch(constraint -> !types.containsKey(constraint.text(1))
        || constraint.message(2).message(LIST).integers(TYPE).contains((long) types.get(constraint.text(1)).number));
  }

  private static List<Proto.Reader> cpuKernels(String type) {
    try (Call call = new Call()) {
      long list = Native.TF_GetRegisteredKernelsForOp.call(call.text(type), call.status());
      call.check();
      return new Proto.Reader(call.read(call.own(list, Native.TF_DeleteBuffer))).messages(1).stream()
          .filter(kernel -> Set.of("CPU", "DEFAULT").contains(kernel.text(2))).toList();
    }
  }

  private static ForwardOp forward(GraphOperation node) {
    String type = node.type();
    return new ForwardOp(type, node.inputs(), Arrays.asList(node.outputList(0, node.numOutputs())), name -> {
      OpDefinition op = OpDefinition.find(type);
      return op == null ? null : AttrValues.of(op, () -> attrsOf(node)).apply(name);
    });
  }

  private static Map<String, Proto.Reader> attrsOf(Operation node) {
    return new Proto.Reader(node.toNodeDef()).map(5, value -> value);
  }
}
