import org.tensorflow.Graph;
import org.tensorflow.Operand;
import org.tensorflow.Session;
import org.tensorflow.Tensor;
import org.tensorflow.TensorFlow;
import org.tensorflow.Tensors;
import org.tensorflow.op.Ops;

/** Runs a small graph. */
public class Sample {
  public static void main(String[] args) {
    System.out.println("TensorFlow " + TensorFlow.version());
    try (Graph graph = new Graph()) {
      Ops tf = Ops.create(graph);
      Operand<Float> x = tf.constant(new float[2][2]);
      Operand<Float> y = graph.opBuilder("Square", "y").addInput(x.asOutput()).build().output(0);

      try (Session session = new Session(graph);
          Tensor<Float> input = Tensors.create(new float[][] { {1, 2}, {3, 4} });
          Tensor<?> result = session.runner().feed(x, input).fetch(y).run().get(0)) {
        System.out.println(result.contentToString());
      }
    }
  }
}
