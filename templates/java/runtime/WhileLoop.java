package org.tensorflow;

import java.util.List;

/** Fills in the {@code TF_WhileParams} of {@link Graph#whileLoop}. */
final class WhileLoop {
  // Positions in the struct, in 64-bit words. Each graph is followed by its inputs.
  private static final int CONDITION_GRAPH = 1;
  private static final int CONDITION_OUTPUT = 3;
  private static final int BODY_GRAPH = 5;
  private static final int BODY_OUTPUTS = 7;
  private static final int NAME = 8;

  private WhileLoop() {}

  static Output<?>[] add(Graph graph, List<Output<?>> inputs, Graph.WhileSubgraphBuilder condition,
      Graph.WhileSubgraphBuilder body, String name) {
    int count = inputs.size();
    try (Call call = new Call()) {
      long frame = call.text(graph.uniqueName(name));
      long params = call.words(NAME + 1);
      Native.TF_NewWhile.call(params, call.use(graph.handle), call.outputs(inputs), count, call.status());
      call.check();
      try {
        build(condition, params + Long.BYTES * CONDITION_GRAPH, count, params + Long.BYTES * CONDITION_OUTPUT, 1);
        build(body, params + Long.BYTES * BODY_GRAPH, count, Native.word(params, BODY_OUTPUTS), count);
      } catch (RuntimeException | Error e) {
        Native.TF_AbortWhile.call(params);
        throw e;
      }
      Native.setWord(params, NAME, frame);
      long results = call.words(2L * count);
      synchronized (graph.lock) {
        Native.TF_FinishWhile.call(params, call.status(), results);
      }
      call.check();
      return Output.readAll(graph, results, count);
    }
  }

  private static void build(
      Graph.WhileSubgraphBuilder builder, long graphField, int inputCount, long results, int resultCount) {
    // The loop owns this graph, and deletes it when it is finished or aborted.
    try (Graph part = new Graph(new Handle("Graph", Native.word(graphField, 0), 0, pointer -> {}))) {
      Output<?>[] outputs = new Output<?>[resultCount];
      builder.buildSubgraph(part, Output.readAll(part, Native.word(graphField, 1), inputCount), outputs);
      for (int i = 0; i < resultCount; i++) {
        part.member(outputs[i]).writeTo(results, i);
      }
    }
  }
}
