import java.nio.*;
import java.util.*;
import org.tensorflow.*;
import org.tensorflow.Shape;
import org.tensorflow.op.*;
import org.tensorflow.op.core.*;
import org.tensorflow.op.math.ArgMax;
import org.tensorflow.op.random.*;
import org.tensorflow.types.UInt8;

/** Written as for the original API: nothing here is an addition of ours, Seen aside. */
public class Original {
  public static void main(String[] args) {
    Seen.see("hello", () -> {
      try (Graph g = new Graph()) {
        try (Tensor<?> t = Tensor.create(("Hello from " + TensorFlow.version()).getBytes("UTF-8"))) {
          g.opBuilder("Const", "MyConst").setAttr("dtype", t.dataType()).setAttr("value", t).build();
        }
        try (Session s = new Session(g); Tensor<?> output = s.runner().fetch("MyConst").run().get(0)) {
          return new String(output.bytesValue(), "UTF-8");
        }
      }
    });
    Seen.see("import", () -> {
      try (Graph g = new Graph(); Graph copy = new Graph()) {
        Output<Float> x = g.opBuilder("Placeholder", "x").setAttr("dtype", DataType.FLOAT)
            .setAttr("shape", Shape.make(-1, 2)).build().output(0);
        g.opBuilder("AddN", "y").addInputList(new Output<?>[] {x, x}).setDevice("/device:CPU:0").build();
        copy.importGraphDef(g.toGraphDef(), "in");
        List<String> names = new ArrayList<>();
        copy.operations().forEachRemaining(operation -> names.add(operation.name()));
        Operation y = copy.operation("in/y");
        try (Session s = new Session(copy);
            Tensor<Float> fed = Tensor.create(new long[] {1, 2}, FloatBuffer.wrap(new float[] {1, 2}));
            Tensor<Float> sum = s.runner().feed("in/x", fed).fetch("in/y:0").run().get(0).expect(Float.class)) {
          return names + " " + y.inputListLength("inputs") + " " + y.output(0) + " " + copy.operation("y") + " "
              + Arrays.deepToString(sum.copyTo(new float[1][2]));
        }
      }
    });
    Seen.see("scopes", () -> {
      try (Graph g = new Graph()) {
        Scope root = new Scope(g);
        Scope layer = root.withSubScope("layer");
        List<PrimitiveOp> ops = List.of(Constant.create(layer, 1), Constant.create(layer, 2L),
            Constant.create(layer.withName("w"), 3f), Constant.create(root.withSubScope("layer"), "s"));
        return ops.stream().map(op -> op.op().name()).toList();
      }
    });
    Seen.see("buffers", () -> {
      IntBuffer swapped = ByteBuffer.allocateDirect(9).position(1).order(ByteOrder.BIG_ENDIAN).asIntBuffer().put(1).put(2);
      try (Tensor<Integer> ints = Tensor.create(new long[] {2}, swapped.flip());
          Tensor<UInt8> bytes = Tensor.create(UInt8.class, new long[] {3}, ByteBuffer.wrap(new byte[] {1, 2, -1}))) {
        IntBuffer out = IntBuffer.allocate(4).put(9);
        ints.writeTo(out);
        return swapped.remaining() + " " + out.position() + " " + Arrays.toString(out.array()) + " " + ints.numBytes()
            + " " + Arrays.toString(bytes.copyTo(new byte[3]));
      }
    });
    Seen.see("scalars", () -> List.of(Tensors.create(1).intValue(), Tensors.create(2L).longValue(),
        Tensors.create(3f).floatValue(), Tensors.create(4.0).doubleValue(), Tensors.create(true).booleanValue()));
    Seen.see("arrays", () -> Arrays.deepToString(new Object[] {
        Tensors.create(new boolean[][] {{true}, {false}}).copyTo(new boolean[2][1]),
        Tensor.create(new Long[] {1L, 2L}).copyTo(new long[2]),
        Tensors.create(new byte[][] {{1}, {}}).copyTo(new byte[2][])}));
    Seen.inGraph("control dependencies", tf -> {
      Variable<Integer> counter = tf.variable(Shape.scalar(), Integer.class);
      Ops after = tf.withControlDependencies(Arrays.<Operand<?>>asList(tf.assign(counter, tf.constant(4))));
      return Seen.run(tf, after.assignAdd(counter, tf.constant(1)));
    });
    Seen.inGraph("default type", tf -> {
      Operand<Integer> values = tf.constant(new int[][] {{1, 3}});
      ArgMax<Long> wide = tf.math.argMax(values, tf.constant(1));
      ArgMax<Integer> narrow = tf.math.argMax(values, tf.constant(1), Integer.class);
      RandomUniformInt<Integer> unused = tf.random().randomUniformInt(tf.shape(values), tf.constant(0), tf.constant(1));
      Multinomial<Long> withOptions = tf.random.multinomial(tf.constant(new float[][] {{0}}), tf.constant(1), Multinomial.seed(1L));
      return wide.output().dataType() + " " + narrow.output().dataType() + " " + Seen.run(tf, withOptions, unused);
    });
    Seen.inGraph("acronym", tf -> tf.rGBToHSV(tf.constant(new float[3])).op().type());
    Seen.inGraph("zeros", tf -> Seen.run(tf, tf.zeros(tf.constant(new int[] {2}), Double.class)));
    Seen.inGraph("zeros of strings", tf -> tf.zeros(tf.constant(new long[] {1}), String.class));
    Seen.inGraph("groups", tf -> {
      Operand<Float> matrix = tf.constant(new float[][] {{1, 1}, {0, 2}});
      org.tensorflow.op.linalg.Inv<Float> inverse = tf.withSubScope("a").linalg.inv(matrix);
      return inverse.op().name() + " " + Seen.run(tf, inverse, tf.reduceSum(matrix, tf.constant(0)),
          tf.concat(Arrays.asList(matrix, matrix), tf.constant(1)));
    });
    Seen.inGraph("type among attrs", tf -> tf.nn.maxPoolWithArgmax(tf.constant(new float[1][1][1][1]),
        Arrays.asList(1L, 1L, 1L, 1L), Arrays.asList(1L, 1L, 1L, 1L), Integer.class, "SAME").argmax().dataType());
    Seen.see("builders", () -> {
      try (Graph g = new Graph()) {
        GraphOperationBuilder builder = g.opBuilder("NoOp", "n");
        GraphOperation operation = builder.setDevice("/device:CPU:0").build();
        return operation.equals(g.operation("n")) && Operation.class.isInterface() && OperationBuilder.class.isInterface();
      }
    });
    Seen.see("eager", () -> {
      try (EagerSession session = EagerSession.options().async(false).build()) {
        Ops tf = Ops.create(session);
        return tf.math.add(tf.constant(1), tf.constant(2)).asOutput().tensor().intValue() + " "
            + (Ops.create().scope().env() == EagerSession.getDefault());
      }
    });
    Seen.see("strings in a buffer", () -> {
      Tensor<String> strings = Tensors.create(new byte[][] {{'a'}, {}, {'b', 'c'}});
      ByteBuffer buffer = ByteBuffer.allocate(strings.numBytes());
      strings.writeTo(buffer);
      return strings.numBytes() + " " + Tensor.create(String.class, strings.shape(), buffer.flip()).contentToString();
    });
    Seen.inGraph("gradients", tf -> {
      Operand<Float> x = tf.constant(3f);
      Operand<Float> y = tf.math().square(x);
      Gradients scaled = tf.gradients(y, Arrays.asList(x), Gradients.dx(Arrays.asList(tf.constant(10f))));
      return Seen.run(tf, tf.scope().graph().addGradients(y.asOutput(), new Output<?>[] {x.asOutput()})[0], scaled.dy(0));
    });
    Seen.inGraph("while loop", tf -> Seen.run(tf, tf.scope().graph().whileLoop(
        new Output<?>[] {tf.constant(2).asOutput()},
        (g, in, out) -> out[0] = g.opBuilder("Less", "less").addInput(in[0])
            .addInput(Constant.create(new Scope(g), 16).asOutput()).build().output(0),
        (g, in, out) -> out[0] = g.opBuilder("Square", "square").addInput(in[0]).build().output(0),
        "loop")));
    Seen.inGraph("metadata", tf -> {
      byte[] fullTrace = {8, 3};
      try (Session s = new Session(tf.scope().graph())) {
        Session.Run run = s.runner().fetch(tf.constant(1)).setOptions(fullTrace).runAndFetchMetadata();
        return run.outputs.get(0).intValue() + " " + (run.metadata.length > 0);
      }
    });
    Seen.see("op list", () -> new String(TensorFlow.registeredOpList(), "ISO-8859-1").contains("MatMul"));
    Seen.see("saved model", () -> {
      try (SavedModelBundle model = SavedModelBundle.load(args[0], "serve")) {
        SavedModelBundle.Signature signature = model.signatures().get("serving_default");
        return model.session().runner().feed(signature.inputs().get("x"), Tensors.create(new float[] {1, 2}))
            .fetch(signature.outputs().get("y")).run().get(0);
      }
    });
    Seen.see("no saved model", () -> SavedModelBundle.loader(args[0]).withTags("other").load());
  }
}
