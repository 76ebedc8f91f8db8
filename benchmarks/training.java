import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tensorflow.*;
import org.tensorflow.op.Ops;
import org.tensorflow.op.core.Gradients;
import org.tensorflow.op.core.Placeholder;
import org.tensorflow.train.Variable;

/** The network of training.py. `eager` prints the time of a step for each round, and `graph FILE` writes its GraphDef. */
final class Jobs {
  public static void main(String[] args) throws Exception {
    if (args[0].equals("graph")) {
      Files.write(Path.of(args[1]), graph());
      return;
    }
    Ops tf = Ops.create();
    List<Variable<Float>> weights = weights(tf);
    Operand<Float> x = tf.statelessRandomNormal(tf.constant(new int[] {32, 64}), tf.constant(new int[] {2, 0}));
    Operand<Integer> labels = tf.constant(IntStream.range(0, 32).map(i -> i % 10).toArray());
    Operand<Float> rate = tf.constant(0.01f);
    for (int round = 0, count = Integer.parseInt(args[1]); round < Integer.parseInt(args[2]); round++) {
      long start = System.nanoTime();
      for (int step = 0; step < count; step++) {
        try (GradientTape tape = new GradientTape()) {
          List<Output<Float>> gradients = tape.gradients(loss(tf, weights, x, labels), weights);
          for (int i = 0; i < weights.size(); i++) {
            tf.train.resourceApplyGradientDescent(weights.get(i).handle(), rate, gradients.get(i));
          }
        }
      }
      System.out.println((System.nanoTime() - start) / 1e9 / count);
    }
  }

  static byte[] graph() {
    try (Graph graph = new Graph()) {
      Ops tf = Ops.create(graph);
      List<Variable<Float>> weights = weights(tf);
      Operand<Float> x = tf.withName("x").placeholder(Float.class, Placeholder.shape(Shape.make(-1, 64)));
      Operand<Integer> labels = tf.withName("labels").placeholder(Integer.class, Placeholder.shape(Shape.make(-1)));
      Gradients gradients = tf.gradients(loss(tf, weights, x, labels), weights);
      Operand<Float> rate = tf.constant(0.01f);
      tf.withControlDependencies(IntStream.range(0, weights.size())
          .mapToObj(i -> tf.train.resourceApplyGradientDescent(weights.get(i).handle(), rate, gradients.dy(i)).op())
          .toArray(Operation[]::new)).withName("step").noOp();
      tf.withControlDependencies(weights.stream().map(Variable::initializer).toArray(Operation[]::new)).withName("start").noOp();
      return graph.toGraphDef();
    }
  }

  static List<Variable<Float>> weights(Ops tf) {
    return Stream.of(new int[] {64, 64}, new int[] {64}, new int[] {64, 10}, new int[] {10})
        .map(shape -> tf.statelessRandomNormal(tf.constant(shape), tf.constant(new int[] {1, 0})))
        .map(value -> Variable.create(tf.scope(), "weight", tf.math.mul(value, tf.constant(0.1f)))).toList();
  }

  static Operand<Float> loss(Ops tf, List<Variable<Float>> w, Operand<Float> x, Operand<Integer> labels) {
    Operand<Float> hidden = tf.nn.relu(tf.nn.biasAdd(tf.linalg.matMul(x, w.get(0)), w.get(1)));
    Operand<Float> logits = tf.nn.biasAdd(tf.linalg.matMul(hidden, w.get(2)), w.get(3));
    return tf.withName("loss").math.mean(tf.nn.sparseSoftmaxCrossEntropyWithLogits(logits, labels).loss(), tf.constant(0));
  }
}
