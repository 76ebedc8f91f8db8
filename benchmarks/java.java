import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.tensorflow.*;
import org.tensorflow.op.Ops;
import org.tensorflow.op.core.Placeholder;
import org.tensorflow.op.linalg.MatMul;

/** The jobs of floor.c, with the same arguments and output. `memory` prints the megabytes that `tensor` adds. */
final class Jobs {
  static final int LARGE_COUNT = 25_000_000;

  public static void main(String[] args) throws Exception {
    int count = Integer.parseInt(args[1]);
    for (int round = 0; round < Integer.parseInt(args[2]); round++) {
      try (Graph graph = new Graph()) {
        Ops tf = Ops.create(graph);
        System.out.println(switch (args[0]) {
          case "node" -> addNodes(tf, count);
          case "run" -> runSmall(tf, count);
          case "tensor", "memory" -> runLarge(tf, count, args[0].equals("memory"));
          default -> time(count, eagerCall(Ops.create(), args[0]));
        });
      }
    }
  }

  /** Nothing is closed, so the time includes finding and freeing the results. */
  static Runnable eagerCall(Ops tf, String op) {
    Operand<Float> matrix = tf.constant(new float[][] {{1, 1}, {1, 1}});
    Operand<Float> image = tf.reshape(matrix, tf.constant(new int[] {1, 2, 2, 1}));
    Operand<Integer> zero = tf.constant(0);
    Operand<Integer> one = tf.constant(1);
    return switch (op) {
      case "AddV2" -> () -> tf.math.addV2(matrix, matrix);
      case "MatMul" -> () -> tf.linalg.matMul(matrix, matrix, MatMul.transposeA(true));
      case "MaxPool" -> () -> tf.nn.maxPoolV1(image, List.of(1L, 2L, 2L, 1L), List.of(1L, 1L, 1L, 1L), "SAME");
      case "ConcatV2" -> () -> tf.concat(List.of(matrix, matrix, matrix), zero);
      case "Split" -> () -> tf.split(zero, matrix, 2L);
      case "TopKV2" -> () -> tf.nn.topK(matrix, one);
      default -> throw new IllegalArgumentException(op);
    };
  }

  static double addNodes(Ops tf, int count) {
    Operand<Float> x = tf.placeholder(Float.class, Placeholder.shape(Shape.make(2, 2)));
    return time(count, () -> tf.linalg.matMul(x, x, MatMul.transposeA(true)));
  }

  static double runSmall(Ops tf, int count) {
    Operand<Float> x = tf.placeholder(Float.class);
    Operand<Float> y = tf.math.addV2(x, x);
    try (Session session = new Session(tf.scope().graph())) {
      return time(count, () -> {
        try (Tensor<Float> input = Tensors.create(1f);
            Tensor<?> output = session.runner().feed(x, input).fetch(y).run().get(0)) {
          require(output.floatValue() == 2);
        }
      });
    }
  }

  static double runLarge(Ops tf, int count, boolean measuresMemory) throws Exception {
    Operand<Float> x = tf.placeholder(Float.class);
    Operand<Float> y = tf.identity(x);
    float[] values = new float[LARGE_COUNT];
    Arrays.fill(values, 1);
    try (Session session = new Session(tf.scope().graph())) {
      java.util.function.Consumer<float[]> roundTrip = array -> {
        try (Tensor<Float> input = Tensors.create(array);
            Tensor<?> output = session.runner().feed(x, input).fetch(y).run().get(0)) {
          require(output.copyTo(new float[array.length])[array.length - 1] == 1);
        }
      };
      if (!measuresMemory) {
        return time(count, () -> roundTrip.accept(values));
      }
      roundTrip.accept(new float[] {1});
      double before = peakMegabytes();
      roundTrip.accept(values);
      return peakMegabytes() - before;
    }
  }

  /** The first call prepares the graph, and is not timed. */
  static double time(int count, Runnable work) {
    work.run();
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      work.run();
    }
    return (System.nanoTime() - start) / 1e9 / count;
  }

  static double peakMegabytes() throws Exception {
    String status = Files.readString(Path.of("/proc/self/status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1")) * 1024 / 1e6;
  }

  static void require(boolean holds) {
    if (!holds) {
      throw new AssertionError("wrong result");
    }
  }
}
