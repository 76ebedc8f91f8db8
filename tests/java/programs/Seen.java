import java.io.IOException;
import java.nio.file.*;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.*;
import org.tensorflow.*;
import org.tensorflow.op.Ops;

/** Prints a name, a tab and what a test program saw: a value, or the class of what was thrown. */
final class Seen {
  static void see(String name, Callable<Object> observation) {
    Object seen;
    try {
      seen = observation.call();
    } catch (Exception | LinkageError | OutOfMemoryError e) {
      seen = e.getClass().getSimpleName();
      System.out.println(name + " message\t" + String.valueOf(e.getMessage()).replace('\n', ' '));
    }
    System.out.println(name + "\t" + (seen instanceof Tensor<?> tensor ? tensor.contentToString() : seen));
  }

  static void inGraph(String name, Function<Ops, Object> observation) {
    try (Graph graph = new Graph()) {
      see(name, () -> observation.apply(Ops.create(graph)));
    }
  }

  static String run(Ops tf, Operand<?>... fetches) {
    try (Session session = new Session(tf.scope().graph())) {
      Session.Runner runner = session.runner();
      for (Operand<?> fetch : fetches) {
        runner.fetch(fetch);
      }
      return runner.run().stream().map(Tensor::contentToString).collect(Collectors.joining(" "));
    }
  }

  static String values(Operand<?>... results) {
    return Stream.of(results).map(each -> each.asOutput().tensor().contentToString()).collect(Collectors.joining(" "));
  }

  static long residentMegabytes() throws IOException {
    return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4096 >> 20;
  }

  /** The most megabytes that doing something many times adds, after a tenth as many to warm up. */
  static long growth(int count, Runnable work) throws IOException {
    long before = 0;
    long most = 0;
    for (int i = -count / 10; i < count; i++) {
      before = i == 0 ? residentMegabytes() : before;
      work.run();
      most = i >= 0 && i % (count / 50) == 0 ? Math.max(most, residentMegabytes() - before) : most;
    }
    return most;
  }

  interface Body<T> {
    Operand<?> of(Ops tf, Operand<T> x);
  }

  static <T> GraphFunction function(String name, Class<T> type, Body<T> body) {
    try (Graph graph = new Graph()) {
      Ops tf = Ops.create(graph);
      Operand<T> x = tf.placeholder(type);
      return graph.toFunction(name, java.util.List.of(x), java.util.List.of(body.of(tf, x)));
    }
  }
}
