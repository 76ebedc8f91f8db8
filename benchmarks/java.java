import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.tensorflow.*;
import org.tensorflow.op.Ops;
import org.tensorflow.op.core.MatMul;
import org.tensorflow.op.core.Placeholder;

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
          default -> runLarge(tf, count, args[0].equals("memory"));
        });
      }
    }
  }

  static double addNodes(Ops tf, int count) {
    Operand<Float> x = tf.placeholder(Float.class, Placeholder.shape(Shape.make(2, 2)));
    return time(count, () -> tf.matMul(x, x, MatMul.transposeA(true)));
  }

  static double runSmall(Ops tf, int count) {
    Operand<Float> x = tf.placeholder(Float.class);
    Operand<Float> y = tf.addV2(x, x);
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
