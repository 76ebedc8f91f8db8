import java.lang.foreign.ValueLayout;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;
import org.tensorflow.*;
import org.tensorflow.Shape;
import org.tensorflow.op.Ops;
import org.tensorflow.op.core.*;
import org.tensorflow.op.nn.TopK;

/** Eager execution: what conformance, which runs one op at a time, cannot show. */
public class Eager {
  static final Ops tf = Ops.create();
  static final List<Class<?>> LONG = List.of(Long.class);
  static final List<Shape> SCALAR = List.of(Shape.scalar());

  public static void main(String[] args) {
    Seen.see("several outputs", () -> {
      TopK<Float, Integer> top = tf.nn.topK(tf.constant(new float[] {1, 3, 2}), tf.constant(2));
      return Seen.values(top.values(), top.indices()) + " " + top.values().shape() + " " + top.indices().dataType();
    });
    Seen.see("primitive classes", () -> Seen.values(tf.dtypes.cast(tf.constant(1), float.class),
        tf.constant(Tensor.create(2L, long.class).expect(long.class))));
    Seen.see("training", Eager::fitSlope);
    Seen.see("two variables", () -> Seen.values(read(variable(1)), read(variable(2))));
    Seen.see("two tables", () -> {
      Operand<?> filled = tf.mutableHashTable(Long.class, Long.class);
      tf.lookupTableInsert(filled, tf.constant(1L), tf.constant(2L));
      return Seen.values(tf.lookupTableSize(filled), tf.lookupTableSize(tf.mutableHashTable(Long.class, Long.class)));
    });
    Seen.see("named variables", () -> {
      tf.assignVariableOp(tf.varHandleOp(Float.class, Shape.scalar(), VarHandleOp.sharedName("v")), tf.constant(7f));
      return Seen.values(read(tf.varHandleOp(Float.class, Shape.scalar(), VarHandleOp.sharedName("v"))));
    });
    Seen.see("results never change", () -> {
      Tensor<Float> source = Tensors.create(1f);
      Operand<Float> before = tf.constant(source);
      source.data().set(ValueLayout.JAVA_FLOAT, 0, 2f);
      Operand<Float> after = tf.constant(source);
      source.data().set(ValueLayout.JAVA_FLOAT, 0, 3f);
      Operand<?> variable = variable(4);
      Operand<Float> earlier = read(variable);
      tf.assignAddVariableOp(variable, after);
      tf.math.neg(before);
      return Seen.values(before, after, earlier, read(variable));
    });
    Seen.see("dense table", () -> {
      Operand<?> table = tf.mutableDenseHashTable(tf.constant(-1L), tf.constant(-2L), Long.class,
          MutableDenseHashTable.initialNumBuckets(4L));
      LookupTableExport<Long, Long> exported = tf.lookupTableExport(table, Long.class, Long.class);
      tf.lookupTableInsert(table, tf.constant(new long[] {1}), tf.constant(new long[] {5}));
      tf.lookupTableImport(table, exported.keys(), exported.values());
      tf.lookupTableInsert(table, tf.constant(new long[] {2}), tf.constant(new long[] {6}));
      return Seen.values(exported.keys());
    });
    Seen.see("functions of one name", () -> Seen.values(
        call(Seen.function("f", Long.class, Ops::neg)), call(Seen.function("f", Long.class, Ops::square))));
    Seen.see("dataset", () -> {
      Operand<?> range = tf.data.rangeDataset(tf.constant(1L), tf.constant(4L), tf.constant(1L), LONG, SCALAR);
      Iterable<List<Output<?>>> squares = Datasets.elements(
          tf.data.mapDataset(range, List.of(), Seen.function("square", Long.class, Ops::square), LONG, SCALAR));
      return Stream.of(squares, squares).flatMap(each -> StreamSupport.stream(each.spliterator(), false))
          .map(element -> Seen.values(element.get(0))).toList();
    });
    Seen.see("after an error", () -> {
      try {
        return tf.linalg.inv(tf.constant(new float[2][2]));
      } catch (IllegalArgumentException e) {
        return TensorFlowException.codeOf(e) + " " + Seen.values(tf.math.neg(tf.constant(1)));
      }
    });
    Seen.see("async", () -> {
      try (EagerSession session = EagerSession.options().async(true).build()) {
        Ops later = Ops.create(session);
        for (int round = 0; round < 300; round++) {  // The error races with the executor's record of it.
          try {
            return later.linalg.inv(later.constant(new float[2][2])).output().tensor();
          } catch (IllegalArgumentException e) {
            later.math.neg(later.constant(1)).y().tensor();
          }
        }
        return Seen.values(later.math.neg(later.constant(1)));
      }
    });
    Seen.see("tensor outlives its session", () -> {
      try (EagerSession session = EagerSession.create()) {
        return Ops.create(session).math.neg(Ops.create(session).constant(1)).y().tensor();
      }
    });
    Seen.see("used long after", () -> {
      List<Operand<?>> kept = new ArrayList<>(List.of(tf.constant("text"), tf.constant(Tensor.allocate(Float.class, 0, 3)),
          tf.constant(Tensor.of(org.tensorflow.types.Int4.class, new long[] {2}, -8, 7)), tf.constant(true)));
      tf.split(tf.constant(0), tf.constant(new double[][] {{1, 2}, {3, 4}}), 2L).forEach(kept::add);
      Operand<?> variable = variable(5);
      for (int i = 0; i < 1000; i++) {
        tf.math.neg(tf.constant(i));
      }
      System.gc();
      return Seen.values(tf.identityN(kept).output().toArray(new Operand<?>[0])) + " " + kept.get(1).asOutput().shape()
          + " " + Seen.values(read(variable));
    });
    Seen.see("passed between threads", () -> {
      var latest = new java.util.concurrent.atomic.AtomicReferenceArray<Operand<Integer>>(64);
      IntStream.range(0, 64).forEach(i -> latest.set(i, tf.constant(i)));
      try (ExecutorService pool = Executors.newFixedThreadPool(4)) {
        return pool.invokeAll(Collections.<Callable<Boolean>>nCopies(4, () -> new Random(1).ints(20_000, 0, 64).allMatch(i -> {
          latest.set(i, tf.math.abs(tf.math.neg(latest.get(i))));
          return latest.get(i).asOutput().tensor().intValue() == i;
        }))).stream().filter(Future::resultNow).count();
      }
    });
    Seen.see("threads", () -> {
      Operand<Integer> shared = tf.constant(1);
      try (ExecutorService pool = Executors.newFixedThreadPool(8)) {
        return pool.invokeAll(Collections.<Callable<Boolean>>nCopies(8, () -> IntStream.range(0, 3000).allMatch(i ->
            tf.math.add(shared, tf.constant(i)).z().tensor().intValue() == i + 1))).stream().filter(Future::resultNow).count();
      }
    });
    Seen.see("closed during calls", () -> closeWhile(ops -> ops.math.neg(ops.constant(1)), 20));
    Seen.see("closed while blocked", () -> closeWhile(ops -> ops.io.queueDequeue(ops.io.fifoQueue(LONG), LONG), 1));
    Operand<Float> small = tf.constant(1f);
    Operand<Float> large = tf.constant(new float[1 << 18]);
    Operand<String> text = tf.constant(new byte[1 << 19]);
    Seen.see("growth: small", () -> Seen.growth(1_000_000, () -> tf.math.add(small, small)));
    Seen.see("growth: large", () -> Seen.growth(1000, () -> tf.math.add(large, large)));
    Seen.see("growth: strings", () -> Seen.growth(600, () -> tf.math.add(text, text)));
    Seen.see("growth: constants", () -> Seen.growth(1000, () -> tf.constant(new float[1 << 18]).asOutput().tensor()));
    Seen.see("growth: variables", () -> Seen.growth(1000, () ->
        tf.assignVariableOp(tf.varHandleOp(Float.class, Shape.unknown()), tf.math.neg(large))));
  }

  static Operand<?> variable(float value) {
    Operand<?> variable = tf.varHandleOp(Float.class, Shape.scalar());
    tf.assignVariableOp(variable, tf.constant(value));
    return variable;
  }

  static Operand<Float> read(Operand<?> variable) {
    return tf.readVariableOp(variable, Float.class);
  }

  static Operand<?> call(GraphFunction function) {
    return tf.partitionedCall(List.of(tf.constant(3L)), LONG, function).output().get(0);
  }

  static Object fitSlope() {
    Operand<Float> x = tf.constant(new float[] {0, 1, 2});
    Operand<Float> y = tf.constant(new float[] {0, 3, 6});
    Operand<?> slope = variable(0);
    for (int i = 0; i < 100; i++) {
      Operand<Float> error = tf.math.sub(tf.math.mul(read(slope), x), y);
      tf.train.resourceApplyGradientDescent(slope, tf.constant(0.2f), tf.math.mean(tf.math.mul(error, x), tf.constant(0)));
    }
    return String.format(Locale.ROOT, "%.3f", read(slope).asOutput().tensor().floatValue());
  }

  static Object closeWhile(java.util.function.Consumer<Ops> work, int rounds) throws Exception {
    Set<String> endings = new TreeSet<>();
    for (int round = 0; round < rounds; round++) {
      EagerSession session = EagerSession.create();
      CompletableFuture<String> ending = CompletableFuture.supplyAsync(() -> {
        try {
          while (true) {
            work.accept(Ops.create(session));
          }
        } catch (IllegalStateException | TensorFlowException e) {
          return "refused";
        }
      });
      Thread.sleep(200 / rounds);
      session.close();
      endings.add(ending.get(60, TimeUnit.SECONDS));
    }
    return endings;
  }
}
