import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;
import org.tensorflow.*;
import org.tensorflow.op.Ops;
import org.tensorflow.types.*;

/** Misuse that must end in an exception, and use that must not leak or crash. */
public class Safety {
  public static void main(String[] args) throws Exception {
    misuse();
    Seen.see("collections", Safety::collectDuringRuns);
    Seen.see("concurrent runs", Safety::runConcurrently);
    Seen.see("closed during runs", Safety::closeDuringRuns);
    Seen.see("closed while blocked", Safety::closeWhileBlocked);
    Seen.see("segment outlives its tensor", () -> {
      MemorySegment data = Tensor.allocate(Integer.class, 1 << 24).data().fill((byte) 1);
      System.gc();
      Thread.sleep(100);
      return data.get(ValueLayout.JAVA_BYTE, 1 << 25);
    });
    Seen.see("growth", Safety::growthInMegabytes);
    Seen.see("growth unclosed", () -> {
      long before = Seen.residentMegabytes();
      for (int i = 0; i < 40; i++) {
        Tensor.allocate(Float.class, 10 << 20).data();
        System.gc();
      }
      return Seen.residentMegabytes() - before;
    });
  }

  static void misuse() {
    Graph closed = new Graph();
    Ops stale = Ops.create(closed);
    Output<Integer> output = stale.constant(1).asOutput();
    OperationBuilder pending = closed.opBuilder("Neg", "neg").addInput(output);
    Session orphan = new Session(closed);
    Session.Runner runner = orphan.runner().fetch(output);
    closed.close();
    closed.close();
    Tensor<Integer> gone = Tensors.create(1);
    MemorySegment view = gone.data();
    gone.close();
    gone.close();
    Map<String, Callable<Object>> calls = new HashMap<>();
    calls.put("closed graph: op", () -> stale.constant(1));
    calls.put("closed graph: build", pending::build);
    calls.put("closed graph: name", () -> output.op().name());
    calls.put("closed graph: shape", output::shape);
    calls.put("closed graph: export", closed::toGraphDef);
    calls.put("closed graph: session", () -> new Session(closed));
    calls.put("closed graph: run", runner::run);
    calls.put("closed tensor: value", gone::intValue);
    calls.put("closed tensor: data", gone::data);
    calls.put("closed tensor: view", () -> view.get(ValueLayout.JAVA_INT, 0));
    calls.put("state: scalar", () -> Tensors.create(1f).intValue());

    Ops tf = Ops.create(new Graph());
    Graph graph = tf.scope().graph();
    Output<Integer> x = tf.placeholder(Integer.class).asOutput();
    Output<Integer> foreign = Ops.create(new Graph()).constant(1).asOutput();
    Session session = new Session(graph);
    calls.put("closed tensor: feed", () -> session.runner().feed(x, gone).fetch(x).run());
    calls.put("null: input", () -> tf.neg(null));
    calls.put("null: list item", () -> tf.addN(Arrays.asList(x, null)));
    calls.put("null: attr", () -> tf.split(x, x, null));
    calls.put("null: attr item", () -> graph.opBuilder("NoOp", "n").setAttr("a", new String[] {null}));
    calls.put("null: feed", () -> session.runner().feed(x, null));
    calls.put("null: row", () -> Tensors.create(new int[][] {{1}, null}));
    calls.put("null: graph", () -> new Session(null));
    calls.put("null: loop result", () -> graph.whileLoop(new Output<?>[] {x}, (g, i, o) -> {}, (g, i, o) -> {}, "l"));
    calls.put("wrong: foreign fetch", () -> session.runner().fetch(foreign));
    calls.put("wrong: foreign target", () -> session.runner().addTarget(foreign));
    calls.put("wrong: foreign control", () -> tf.withControlDependencies(foreign.op()).noOp());
    calls.put("wrong: foreign gradient", () -> graph.addGradients(x, new Output<?>[] {foreign}));
    calls.put("unsupported: gradient of a loop", () -> tf.gradients(tf.exit(x), List.of(x)));
    calls.put("wrong: foreign function", () -> graph.toFunction("f", List.of(x), List.of(foreign)));
    calls.put("wrong: name", () -> graph.opBuilder("NoOp", "a\0b"));
    calls.put("wrong: unknown name", () -> session.runner().fetch("nothing"));
    calls.put("wrong: graph def", () -> { graph.importGraphDef(new byte[] {-1}); return null; });
    calls.put("wrong: config", () -> new Session(graph, new byte[] {-1}));
    calls.put("wrong: function def", () -> GraphFunction.fromFunctionDef(new byte[] {-1}));
    calls.put("wrong: fed type", () -> session.runner().feed(x, Tensors.create("a")).fetch(tf.neg(x)).run());
    calls.put("wrong: ragged", () -> Tensors.create(new int[][] {{1}, {1, 2}}));
    calls.put("wrong: negative size", () -> Tensor.allocate(Float.class, -1));
    calls.put("wrong: overflowing size", () -> Tensor.allocate(Float.class, 1L << 40, 1L << 40));
    calls.put("wrong: rank", () -> Tensor.allocate(Float.class, new long[255]));
    calls.put("wrong: short buffer", () -> Tensor.create(new long[] {3}, FloatBuffer.allocate(2)));
    calls.put("wrong: made-up strings", () -> Tensor.create(String.class, new long[] {1}, ByteBuffer.allocate(8)));
    calls.put("wrong: made-up handle", () -> Tensor.allocate(Resource.class));
    calls.put("wrong: string memory", () -> Tensors.create("a").data());
    calls.put("wrong: copy shape", () -> Tensors.create(new int[2]).copyTo(new int[3]));
    calls.put("wrong: copy type", () -> Tensors.create(new int[2]).copyTo(new float[2]));
    calls.put("wrong: range", () -> Tensor.of(UInt8.class, new long[0], 256));
    calls.put("wrong: expectation", () -> x.expect(Float.class));
    calls.put("wrong: surrogate", () -> Tensors.create("\uD800"));
    calls.put("wrong: inputs", () -> graph.opBuilder("Neg", "neg").addInput(x).addInput(x).build());
    calls.put("index: output", () -> x.op().output(1));
    calls.put("index: fetch", () -> session.runner().fetch("Placeholder:1"));
    calls.put("wrong: unknown op", () -> graph.opBuilder("NoSuchOp", "n").addInput(x).build());
    calls.put("memory: tensor", () -> Tensor.allocate(Float.class, 1L << 58));
    calls.put("state: value in a graph", x::tensor);

    EagerSession ended = EagerSession.create();
    Output<Integer> lapsed = Ops.create(ended).constant(1).asOutput();
    ended.close();
    Ops eager = Ops.create();
    Output<Integer> one = eager.constant(1).asOutput();
    calls.put("state: closed eager session", () -> Ops.create(ended).constant(1));
    calls.put("state: result of a closed eager session", lapsed::tensor);
    calls.put("state: closing the default", () -> { EagerSession.getDefault().close(); return null; });
    calls.put("state: second default", () -> EagerSession.initDefault(EagerSession.options()));
    calls.put("state: eager gradients", () -> eager.gradients(one, List.of(one)));
    calls.put("wrong: another eager session", () -> eager.neg(lapsed));
    calls.put("wrong: node run eagerly", () -> eager.neg(x));
    calls.put("wrong: result in a graph", () -> tf.neg(one));
    calls.put("wrong: eager shapes", () -> eager.matMul(one, one));
    calls.put("wrong: eager inputs", () -> EagerSession.getDefault().opBuilder("Neg", "n").build());
    calls.put("wrong: empty eager list", () -> eager.addN(List.<Operand<Integer>>of()));
    calls.put("wrong: negative eager length", () -> eager.split(one, one, -1L));
    calls.put("wrong: eager config", () -> EagerSession.options().config(new byte[] {-1}).build());
    calls.put("wrong: not a dataset", () -> Datasets.elements(one));
    calls.put("unsupported: eager reference", () -> eager.variable(Shape.scalar(), Float.class));
    calls.forEach(Seen::see);
  }

  static Object collectDuringRuns() throws Exception {
    Thread collector = Thread.ofPlatform().daemon().start(() -> {
      try {
        while (true) {
          System.gc();
          Thread.sleep(20);
        }
      } catch (InterruptedException done) {
        // The test is over.
      }
    });
    float[][] ones = new float[64][64];
    Arrays.stream(ones).forEach(row -> Arrays.fill(row, 1));
    int right = 0;
    for (int i = 0; i < 150; i++) {
      Ops tf = Ops.create(new Graph());
      Operand<Float> x = tf.placeholder(Float.class);
      right += new Session(tf.scope().graph()).runner().feed(x, Tensors.create(ones)).fetch(tf.matMul(x, x)).run()
          .get(0).copyTo(new float[64][64])[63][63] == 64 ? 1 : 0;
    }
    collector.interrupt();
    return right;
  }

  static Object runConcurrently() throws Exception {
    try (Graph graph = new Graph(); Session session = new Session(graph); var pool = Executors.newFixedThreadPool(8)) {
      Ops tf = Ops.create(graph);
      Operand<Integer> x = tf.placeholder(Integer.class);
      List<Callable<Boolean>> jobs = IntStream.range(0, 8).<Callable<Boolean>>mapToObj(thread -> () -> {
        Operand<Integer> y = tf.addV2(x, tf.constant(thread));
        return IntStream.range(0, 500).allMatch(i ->
            session.runner().feed(x, Tensors.create(i)).fetch(y).run().get(0).intValue() == i + thread);
      }).toList();
      return pool.invokeAll(jobs).stream().filter(Future::resultNow).count();
    }
  }

  static Object closeDuringRuns() throws Exception {
    Set<String> endings = new TreeSet<>();
    for (int round = 0; round < 30; round++) {
      Graph graph = new Graph();
      Ops tf = Ops.create(graph);
      Operand<Float> x = tf.placeholder(Float.class);
      Tensor<Float> input = Tensor.allocate(Float.class, 200, 200);
      Session session = new Session(graph);
      Session.Runner runner = session.runner().feed(x, input).fetch(tf.matMul(x, x));
      runner.run();
      CompletableFuture<String> ending = CompletableFuture.supplyAsync(() -> runUntilRefused(runner));
      Thread.sleep(2);
      List.<AutoCloseable>of(input, session, graph).get(round % 3).close();
      endings.add(ending.get());
    }
    return endings;
  }

  static Object closeWhileBlocked() throws Exception {
    Ops tf = Ops.create(new Graph());
    Session session = new Session(tf.scope().graph());
    List<Class<?>> types = List.of(Float.class);
    Session.Runner runner = session.runner().fetch(tf.queueDequeueV2(tf.fifoQueueV2(types), types).components().get(0));
    CompletableFuture<String> ending = CompletableFuture.supplyAsync(() -> runUntilRefused(runner));
    Thread.sleep(200);
    session.close();
    return ending.get(60, TimeUnit.SECONDS);
  }

  static String runUntilRefused(Session.Runner runner) {
    try {
      while (true) {
        runner.run().forEach(Tensor::close);
      }
    } catch (IllegalStateException | TensorFlowException e) {
      return "refused";
    }
  }

  /** Over 100,000 runs that each feed and fetch a long string and a vector. */
  static Object growthInMegabytes() throws Exception {
    try (Graph graph = new Graph(); Session session = new Session(graph)) {
      Ops tf = Ops.create(graph);
      Operand<String> text = tf.placeholder(String.class);
      Operand<Float> numbers = tf.placeholder(Float.class);
      Operand<?> same = tf.identity(text);
      Operand<?> negated = tf.neg(numbers);
      long before = 0;
      for (int i = -30_000; i < 100_000; i++) {
        before = i == 0 ? Seen.residentMegabytes() : before;
        try (Tensor<String> a = Tensors.create(new byte[500]); Tensor<Float> b = Tensors.create(new float[128])) {
          session.runner().feed(text, a).feed(numbers, b).fetch(same).fetch(negated).run().forEach(Tensor::close);
          graph.opBuilder("Const", "abandoned").setAttr("dtype", DataType.FLOAT);
        }
      }
      return Seen.residentMegabytes() - before;
    }
  }
}
