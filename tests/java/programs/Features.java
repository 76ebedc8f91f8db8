import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.*;
import org.tensorflow.*;
import org.tensorflow.Shape;
import org.tensorflow.op.Ops;
import org.tensorflow.op.core.*;
import org.tensorflow.types.*;

/** What the runtime has beyond the original API. */
public class Features {
  public static void main(String[] args) {
    Seen.inGraph("line", Features::fitLine);
    Seen.inGraph("while", tf -> Seen.run(tf, tf.while_(List.of(tf.constant(1)),
        Seen.function("small", Integer.class, (f, x) -> f.less(x, f.constant(100))),
        Seen.function("triple", Integer.class, (f, x) -> f.mul(x, f.constant(3)))).output().get(0)));
    Seen.inGraph("dataset", Features::readDataset);
    Seen.inGraph("function by name", tf -> {
      byte[] definition = Seen.function("negate", Integer.class, Ops::neg).toFunctionDef();
      tf.scope().graph().addFunction(GraphFunction.fromFunctionDef(definition).withAttr("_noinline", new byte[] {40, 1}));
      return Seen.run(tf, tf.partitionedCall(List.of(tf.constant(2)), List.of(Integer.class), GraphFunction.named("negate"))
          .output().get(0));
    });
    Seen.see("unoptimized", () -> HexFormat.of().formatHex(Session.unoptimized()));
    Seen.inGraph("device", tf -> tf.withDevice("/device:CPU:0").withSubScope("a").constant(1).op().device());
    Seen.inGraph("missing device", tf -> Seen.run(tf, tf.withDevice("/device:CPU:9").neg(tf.constant(1))));
    Seen.inGraph("taken names", tf -> {
      Graph graph = tf.scope().graph();
      return List.of(graph.opBuilder("NoOp", "NoOp_1").build().name(), graph.opBuilder("NoOp", "NoOp").build().name(),
          tf.noOp().op().name(), Ops.create(graph).noOp().op().name()).stream().distinct().count();
    });
    Seen.inGraph("unique names", tf -> java.util.stream.Stream.of("a_2", "a", "a", "a", "a_1", "a_3", "a_4", "a_01", "a")
        .map(tf.scope()::makeOpName).toList());
    Seen.inGraph("error code", tf -> {
      try {
        return tf.matMul(tf.constant(new float[2][3]), tf.constant(new float[2][3]));
      } catch (IllegalArgumentException e) {
        return TensorFlowException.codeOf(e) + " " + e.getMessage().startsWith("Dimensions must be equal");
      }
    });
    Seen.inGraph("memory segments", tf -> {
      try (Session session = new Session(tf.scope().graph()); Tensor<Float> input = Tensor.allocate(Float.class, 1024)) {
        input.data().setAtIndex(ValueLayout.JAVA_FLOAT, 1, 5f);
        Operand<Float> x = tf.placeholder(Float.class);
        Tensor<?> result = session.runner().feed(x, input).fetch(tf.identity(x)).run().get(0);
        MemorySegment again = session.runner().feed(x, result).fetch(tf.identity(x)).run().get(0).data();
        return List.of(again.getAtIndex(ValueLayout.JAVA_FLOAT, 1), again.address() == result.data().address(), again.isReadOnly());
      }
    });
    Seen.inGraph("other dtypes", tf -> Seen.run(tf,
        tf.cast(tf.constant(Tensor.of(Half.class, new long[] {2}, 0.1, 65504)), Float.class),
        tf.cast(tf.constant(new float[] {1.5f}), BFloat16.class),
        tf.conj(tf.constant(Tensor.of(Complex64.class, new long[0], 1, 2))),
        tf.constant(Tensor.of(UInt64.class, new long[0], -1)),
        tf.cast(tf.constant(Tensor.of(Int4.class, new long[] {2}, -8, 7)), Integer.class),
        tf.identity(tf.constant(Tensor.of(QInt8.class, new long[] {1, 1}, -128))),
        tf.constant(new short[] {-2}, Int16.class)));
    Seen.see("binary strings", () -> {
      Random random = new Random(1);
      byte[] pool = "a\0é形😀".getBytes(java.nio.charset.StandardCharsets.UTF_8);
      for (int round = 0; round < 20_000; round++) {
        byte[] bytes = new byte[random.nextInt(8)];
        for (int i = 0; i < bytes.length; i++) {
          bytes[i] = random.nextBoolean() ? pool[random.nextInt(pool.length)] : (byte) random.nextInt();
        }
        if (!Arrays.equals(bytes, BinaryString.bytes(BinaryString.of(bytes)))) {
          return HexFormat.of().formatHex(bytes);
        }
      }
      return BinaryString.of(pool).equals("a\0é形😀");
    });
    for (DataType type : DataType.values()) {
      if (type.name().matches("HALF|BFLOAT16|FLOAT[48].*")) {
        convert(type);
      }
    }
  }

  /** Decodes every bit pattern, and encodes each finite value, the midpoints between them, and the extremes. */
  static void convert(DataType type) {
    int count = type == DataType.FLOAT4_E2M1FN ? 16 : 1 << 8 * type.byteSize();
    Tensor<?> patterns = Tensor.allocate(type.elementClass(), count);
    for (int bits = 0; bits < count; bits++) {
      MemorySegment.copy(MemorySegment.ofArray(new int[] {bits}), 0, patterns.data(), bits * type.byteSize(), type.byteSize());
    }
    double[] values = patterns.toDoubles();
    double[] finite = Arrays.stream(values).filter(Double::isFinite).sorted().toArray();
    double[] inputs = Arrays.copyOf(finite, 2 * finite.length + 2);
    for (int i = 1; i < finite.length; i++) {
      inputs[finite.length + i] = (finite[i - 1] + finite[i]) / 2;
    }
    inputs[inputs.length - 2] = 1e300;
    inputs[inputs.length - 1] = Double.NEGATIVE_INFINITY;
    Tensor<?> rounded = Tensor.of(type.elementClass(), new long[] {inputs.length}, inputs);
    Seen.see("floats " + type.number(), () -> Arrays.deepToString(new double[][] {values, inputs, rounded.toDoubles()}));
  }

  static Object fitLine(Ops tf) {
    Operand<Float> x = tf.constant(new float[] {0, 1, 2, 3});
    Operand<Float> y = tf.constant(new float[] {2, 5, 8, 11});
    Variable<Float> slope = tf.variable(Shape.scalar(), Float.class);
    Variable<Float> offset = tf.variable(Shape.scalar(), Float.class);
    Operand<Float> loss = tf.mean(tf.square(tf.sub(tf.addV2(tf.mul(slope, x), offset), y)), tf.constant(0));
    Gradients gradients = tf.gradients(loss, List.of(slope, offset));
    Ops step = tf.withControlDependencies(gradients);
    try (Session session = new Session(tf.scope().graph())) {
      session.runner().addTarget(tf.assign(slope, tf.constant(0f))).addTarget(tf.assign(offset, tf.constant(0f))).run();
      Session.Runner train = session.runner()
          .addTarget(step.applyGradientDescent(slope, tf.constant(0.1f), gradients.dy(0)))
          .addTarget(step.applyGradientDescent(offset, tf.constant(0.1f), gradients.dy(1)));
      for (int i = 0; i < 300; i++) {
        train.run();
      }
      List<Tensor<?>> fitted = session.runner().fetch(slope).fetch(offset).run();
      return String.format(Locale.ROOT, "%.3f %.3f", fitted.get(0).floatValue(), fitted.get(1).floatValue());
    }
  }

  static Object readDataset(Ops tf) {
    List<Class<?>> types = List.of(Long.class);
    List<Shape> shapes = List.of(Shape.scalar());
    Operand<?> range = tf.rangeDataset(tf.constant(1L), tf.constant(4L), tf.constant(1L), types, shapes);
    Operand<?> squares = tf.mapDataset(range, List.of(), Seen.function("square", Long.class, Ops::square), types, shapes);
    Operand<?> iterator = tf.iteratorV2("numbers", "", types, shapes);
    Operand<?> next = tf.iteratorGetNext(iterator, types, shapes).components().get(0);
    List<Long> read = new ArrayList<>();
    try (Session session = new Session(tf.scope().graph())) {
      session.runner().addTarget(tf.makeIterator(squares, iterator).op()).run();
      while (true) {
        read.add(session.runner().fetch(next).run().get(0).longValue());
      }
    } catch (IndexOutOfBoundsException end) {
      return read + " " + TensorFlowException.codeOf(end);
    }
  }
}
