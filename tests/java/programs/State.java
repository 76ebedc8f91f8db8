import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.*;
import java.util.*;
import java.util.stream.*;
import org.tensorflow.*;
import org.tensorflow.Shape;
import org.tensorflow.op.Ops;
import org.tensorflow.op.core.*;

/** Variables, fed memory and handles in a graph: nothing is shared unless the caller asks. */
public class State {
  static final List<Class<?>> FLOAT = List.of(Float.class);

  interface Scenario {
    Object in(Ops tf, Session session) throws Exception;
  }

  static void see(String name, Scenario scenario) {
    try (Graph graph = new Graph(); Session session = new Session(graph)) {
      Seen.see(name, () -> scenario.in(Ops.create(graph), session));
    }
  }

  public static void main(String[] args) {
    see("unnamed variables", (tf, session) -> firstOfTwo(tf, session, variable(tf), variable(tf)));
    see("named variables", (tf, session) ->
        firstOfTwo(tf, session, variable(tf, VarHandleOp.sharedName("v")), variable(tf, VarHandleOp.sharedName("v"))));
    see("imported twice", (tf, session) -> {
      try (Graph part = new Graph()) {
        variable(Ops.create(part).withName("v"));
        Graph graph = tf.scope().graph();
        graph.importGraphDef(part.toGraphDef(), "a");
        graph.importGraphDef(part.toGraphDef(), "b");
        return firstOfTwo(tf, session, graph.operation("a/v").output(0), graph.operation("b/v").output(0));
      }
    });
    for (boolean isViewedFirst : new boolean[] {true, false}) {
      see("written after a feed, viewed first: " + isViewedFirst, (tf, session) -> {
        Tensor<Float> fed = Tensors.create(new float[] {1, 2});
        MemorySegment early = isViewedFirst ? fed.data() : null;
        Operand<Float> x = tf.placeholder(Float.class);
        Operand<?> variable = variable(tf);
        Operand<?> queue = tf.io.fifoQueue(FLOAT);
        Tensor<?> same = session.runner().feed(x, fed).fetch(tf.identity(x)).run().get(0);
        session.runner().feed(x, fed).addTarget(tf.assignVariableOp(variable, tf.identity(x)).op()).run();
        session.runner().feed(x, fed).addTarget(tf.io.queueEnqueue(queue, List.of(x)).op()).run();
        (isViewedFirst ? early : fed.data()).set(ValueLayout.JAVA_FLOAT, 0, 99f);
        return fed.contentToString() + " " + same.contentToString() + " "
            + fetch(session, tf.readVariableOp(variable, Float.class)) + " "
            + fetch(session, tf.io.queueDequeue(queue, FLOAT).components().get(0));
      });
    }
    see("refilled in place", (tf, session) -> {
      Tensor<Float> batch = Tensor.allocate(Float.class, 1024);
      Operand<Float> x = tf.placeholder(Float.class);
      Session.Runner runner = session.runner().feed(x, batch).fetch(tf.sum(x, tf.constant(0)));
      Set<Long> addresses = new HashSet<>();
      List<Float> sums = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        addresses.add(batch.data().address());
        batch.data().set(ValueLayout.JAVA_FLOAT, 0, i);
        sums.add(runner.run().get(0).floatValue());
      }
      return addresses.size() + " " + sums;
    });
    see("fetched before an update", (tf, session) -> {
      Operand<Float> variable = tf.variable(Shape.scalar(), Float.class);
      Tensor<?> earlier = session.runner().fetch(tf.assign(variable, tf.constant(1f))).run().get(0);
      session.runner().addTarget(tf.assignAdd(variable, tf.constant(1f))).run();
      return earlier;
    });
    see("fed to a dense table", (tf, session) -> {
      Operand<?> table = tf.mutableDenseHashTable(tf.constant(-1L), tf.constant(-2L), Long.class);
      Tensor<Long> empty = Tensors.create(new long[][] {{-1}, {-1}, {-1}, {-1}});
      Operand<Long> keys = tf.placeholder(Long.class);
      Operand<Long> values = tf.placeholder(Long.class);
      session.runner().feed(keys, empty).feed(values, Tensor.allocate(Long.class, 4, 1))
          .addTarget(tf.lookupTableImport(table, keys, values).op()).run();
      session.runner().addTarget(tf.lookupTableInsert(table, tf.constant(new long[1]), tf.constant(new long[1])).op()).run();
      return empty;
    });
    see("resource fed back", (tf, session) -> {
      Operand<?> variable = variable(tf);
      Tensor<?> handle = session.runner().fetch(variable).addTarget(tf.assignVariableOp(variable, tf.constant(5f)).op()).run().get(0);
      Operand<?> fed = tf.placeholder(org.tensorflow.types.Resource.class);
      return session.runner().feed(fed, handle).fetch(tf.readVariableOp(fed, Float.class)).run().get(0);
    });
    see("lock outlives its session", (tf, session) -> {
      Tensor<?> lock = session.runner().fetch(tf.mutexLock(tf.mutex())).run().get(0);
      session.close();
      lock.close();
      return lock.dataType();
    });
    see("growth: strings", (tf, session) -> {
      Operand<String> half = tf.placeholder(String.class);
      Session.Runner runner = session.runner().feed(half, Tensors.create(new byte[1 << 19])).fetch(tf.math.add(half, half));
      return Seen.growth(600, runner::run);
    });
    see("growth: views", (tf, session) -> {
      Operand<Float> x = tf.placeholder(Float.class);
      Session.Runner runner = session.runner().feed(x, Tensor.allocate(Float.class, 1 << 18)).fetch(tf.math.neg(x));
      return Seen.growth(400, () -> runner.run().get(0).data());
    });
    see("every type and shape", State::roundTrips);
    Seen.see("empty arrays", () -> Stream.of(Tensors.create(new String[0]), Tensors.create(new float[0][]),
        Tensors.create(new int[2][0]), Tensors.create(new byte[0][]), Tensors.create(new byte[0]),
        Tensor.create(new long[] {0}, FloatBuffer.allocate(0))).map(each -> Arrays.toString(each.shape())).toList());
  }

  static Operand<?> variable(Ops tf, VarHandleOp.Options... options) {
    return tf.varHandleOp(Float.class, Shape.unknown(), options);
  }

  static String fetch(Session session, Operand<?> operand) {
    return session.runner().fetch(operand).run().get(0).contentToString();
  }

  static String firstOfTwo(Ops tf, Session session, Operand<?> first, Operand<?> second) {
    session.runner().addTarget(tf.assignVariableOp(first, tf.constant(1f)).op()).run();
    session.runner().addTarget(tf.assignVariableOp(second, tf.constant(2f)).op()).run();
    return fetch(session, tf.readVariableOp(first, Float.class));
  }

  /** Makes random tensors in each way, passes them through TensorFlow in each way, and lists those that read otherwise. */
  static Object roundTrips(Ops tf, Session session) {
    Random random = new Random(1);
    List<String> wrong = new ArrayList<>();
    int empty = 0;
    for (DataType type : EnumSet.complementOf(EnumSet.of(DataType.RESOURCE, DataType.VARIANT))) {
      Operand<?> x = tf.placeholder(type.elementClass());
      Operand<?> same = tf.identity(x);
      for (int round = 0; round < 30; round++) {
        long[] shape = random.longs(random.nextInt(4), 0, 3).toArray();
        int count = (int) LongStream.of(shape).reduce(1, (a, b) -> a * b);
        empty += count == 0 ? 1 : 0;
        long[] numbers = random.longs(count * (type.name().startsWith("COMPLEX") ? 2 : 1), 0, 2).toArray();
        Tensor<?> made = type == DataType.STRING ? Tensor.allocate(String.class, shape) : Tensor.of(type.elementClass(), shape, numbers);
        ByteBuffer bytes = ByteBuffer.allocate(made.numBytes());
        made.writeTo(bytes);
        List<Tensor<?>> copies = new ArrayList<>(List.of(Tensor.create(type.elementClass(), shape, bytes.flip()),
            session.runner().feed(x, made).fetch(same).run().get(0), Ops.create().constant(made).asOutput().tensor()));
        if (type != DataType.STRING) {
          copies.add(Tensor.create(type.elementClass(), shape, made.data()));
        }
        for (Tensor<?> copy : copies) {
          boolean holds = type == DataType.STRING
              ? Arrays.deepEquals(copy.toByteStrings(), new byte[count][0])
              : Arrays.equals(copy.toDoubles(), LongStream.of(numbers).asDoubleStream().toArray())
                  && copy.data().mismatch(made.data()) < 0;
          if (!holds || !Arrays.equals(copy.shape(), shape) || copy.numElements() != count
              || !copy.contentToString().equals(made.contentToString())) {
            wrong.add(copy.toString());
          }
        }
      }
    }
    return wrong + " " + (empty > 100);
  }
}
