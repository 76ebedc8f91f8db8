package org.tensorflow;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the feeds whose memory a run might keep, as a variable or a queue does. Those need a copy if the caller can
 * still write to it. A graph only grows, so an answer holds for good.
 */
final class Keepers {
  private final Graph graph;
  private final Map<Root, Set<GraphOperation>> keptByRoot = new ConcurrentHashMap<>();
  /** The ops and functions that each function's body names. */
  private final Map<String, List<String>> bodies = new HashMap<>();

  /** What a run is asked for. A fetched variant or resource may have its inputs inside it. */
  private record Root(GraphOperation operation, boolean isKeeper) {}

  Keepers(Graph graph) {
    this.graph = graph;
  }

  boolean mayKeep(Output<?> fed, List<Output<?>> fetches, List<GraphOperation> targets) {
    List<Root> roots = new ArrayList<>();
    fetches.forEach(fetch -> roots.add(new Root(fetch.node(), fetch.dataType().isHandle())));
    targets.forEach(target -> roots.add(new Root(target, false)));
    return roots.stream().anyMatch(root -> keptByRoot.computeIfAbsent(root, this::kept).contains(fed.node()));
  }

  private Set<GraphOperation> kept(Root root) {
    Set<GraphOperation> running = Reach.from(List.of(root.operation), operation -> {
      List<GraphOperation> before = new ArrayList<>(sources(operation));
      before.addAll(operation.controlInputs());
      return before;
    });
    List<GraphOperation> keepers =
        running.stream().filter(each -> root.isKeeper && each.equals(root.operation) || isKeeper(each)).toList();
    return Reach.from(keepers, Keepers::sources);
  }

  private static List<GraphOperation> sources(GraphOperation operation) {
    return operation.inputs().stream().map(Output::node).toList();
  }

  private boolean isKeeper(GraphOperation operation) {
    OpDefinition op = OpDefinition.find(operation.type());
    boolean calls = op != null && op.attrTypes.values().stream().anyMatch(type -> type.contains("func"));
    List<String> named = calls ? namedBy(new Proto.Reader(operation.toNodeDef())) : List.of(operation.type());
    return Reach.from(named, this::body).stream().map(OpDefinition::find).anyMatch(Keepers::keepsInput);
  }

  private static boolean keepsInput(OpDefinition op) {
    if (op == null || StateFacts.ONLY_READS.stream().anyMatch(op.name::startsWith)) {
      return false;
    }
    boolean hasState = op.isStateful || op.attrTypes.containsKey(SharedNames.ATTR)
        || op.inputs.stream().anyMatch(input -> input.isReference() && input.is(DataType.STRING));
    return hasState && op.inputs.stream().anyMatch(input -> !input.is(DataType.RESOURCE) && !input.is(DataType.STRING));
  }

  /** Nothing for an op. */
  private synchronized List<String> body(String name) {
    if (!bodies.containsKey(name) && OpDefinition.find(name) == null) {
      for (byte[] definition : GraphFunction.library(graph)) {
        Proto.Reader function = new Proto.Reader(definition);
        bodies.computeIfAbsent(function.message(1).text(1),
            key -> function.messages(3).stream().flatMap(node -> namedBy(node).stream()).distinct().toList());
      }
    }
    return bodies.computeIfAbsent(name, key -> List.of());
  }

  /** A {@code NodeDef}'s op, and the functions in its attrs. */
  private static List<String> namedBy(Proto.Reader node) {
    List<String> names = new ArrayList<>(List.of(node.text(2)));
    for (Proto.Reader value : node.map(5, each -> each).values()) {
      value.messages(10).forEach(function -> names.add(function.text(1)));
      value.message(1).messages(9).forEach(function -> names.add(function.text(1)));
    }
    return names;
  }
}
