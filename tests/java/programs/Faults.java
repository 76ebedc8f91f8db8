import java.util.HexFormat;
import java.util.List;
import org.tensorflow.*;
import org.tensorflow.Shape;
import org.tensorflow.op.Ops;
import org.tensorflow.op.PrimitiveOp;
import org.tensorflow.op.core.*;
import org.tensorflow.types.*;

/** Faults that users have met in other bindings. */
public class Faults {
  public static void main(String[] args) {
    Seen.inGraph("list input", tf -> Seen.run(
        tf, tf.concatV2(List.of(tf.constant(new int[] {1, 2}), tf.constant(new int[] {3})), tf.constant(0))));
    Seen.inGraph("required attr", tf -> {
      Split<Integer> halves = tf.split(tf.constant(0), tf.constant(new int[] {1, 2, 3, 4}), 2L);
      return Seen.run(tf, halves.output().get(0), halves.iterator().next(), halves.output().get(1));
    });
    Seen.inGraph("outputs by name", tf -> {
      TensorArrayV3 array = tf.tensorArrayV3(tf.constant(1), Float.class);
      return array.handle().dataType() + " " + array.flow().dataType();
    });
    Seen.inGraph("empty output lists", tf -> {
      ParseSingleExample parsed = tf.parseSingleExample(tf.constant(""), List.of(tf.constant(new long[] {7})), 0L,
          List.of(), List.of("key"), List.of(), List.of(Shape.make(1)));
      int sparse = parsed.sparseIndices().size() + parsed.sparseValues().size() + parsed.sparseShapes().size();
      return sparse + " " + Seen.run(tf, parsed.denseValues().get(0));
    });
    Seen.inGraph("function attrs", tf -> Seen.run(tf, tf.if_(
        tf.constant(true),
        List.of(tf.constant(new int[] {3})),
        List.of(Integer.class),
        Seen.function("more", Integer.class, (f, x) -> f.addV2(x, f.constant(1))),
        Seen.function("less", Integer.class, (f, x) -> f.sub(x, f.constant(1)))).output().get(0)));
    Seen.inGraph("batch function", tf -> Seen.run(tf, tf.batchFunction(
        List.of(tf.constant(new int[] {1, 2})), List.of(), Seen.function("twice", Integer.class, (f, x) -> f.addV2(x, x)),
        1L, 2L, 1000L, List.of(Integer.class)).outTensors().get(0)));
    Seen.inGraph("unknown rank", tf -> Seen.run(tf, tf.ensureShape(pair(tf), Shape.unknown())));
    Seen.inGraph("scalar shape", tf -> Seen.run(tf, tf.ensureShape(pair(tf), Shape.scalar())));
    Seen.inGraph("keywords", tf -> {
      Operand<Integer> values = tf.constant(new int[] {5, 6, 7});
      Operand<Integer> one = tf.constant(new int[] {1});
      Operand<?> writer = tf.summaryWriter();
      tf.importEvent(writer, tf.constant(""));
      tf.writeImageSummary(writer, tf.constant(0L), tf.constant(""), tf.placeholder(Float.class), tf.placeholder(UInt8.class));
      Ops checked = tf.withControlDependencies(tf.assert_(tf.constant(true), List.of(values)).op());
      return Seen.run(tf, checked.switch_(tf.constant(5), tf.constant(true)).outputTrue(), tf.gatherNd(values, one),
          tf.stridedSlice(values, one, tf.constant(new int[] {3}), one));
    });
    Seen.inGraph("default names", tf ->
        tf.placeholder(Float.class).op().name() + " " + tf.placeholder(Float.class).op().name());
    Seen.inGraph("bytes", tf -> {
      String separator = BinaryString.of(new byte[] {(byte) 0xFF, 0});
      StringJoin joined = tf.stringJoin(List.of(tf.constant("a"), tf.constant("b")), StringJoin.separator(separator));
      try (Session session = new Session(tf.scope().graph())) {
        return HexFormat.of().formatHex(session.runner().fetch(joined).run().get(0).bytesValue());
      }
    });
    Seen.inGraph("null string", tf -> tf.constant(new String[] {"a", null}));
    Seen.inGraph("closed tensor", tf -> {
      Tensor<Integer> tensor = Tensors.create(1);
      tensor.close();
      return tf.constant(tensor);
    });
    Seen.inGraph("another graph", tf -> tf.neg(Ops.create(new Graph()).constant(1)));

    Seen.inGraph("nodes", tf -> {
      Operand<Integer> i = tf.withName("i").placeholder(Integer.class);
      Operand<Float> f = tf.withName("f").placeholder(Float.class);
      Operand<String> s = tf.withName("s").placeholder(String.class);
      Operand<Variant> v = tf.withName("v").placeholder(Variant.class);
      node(tf.debugNumericSummary(f));
      node(tf.printV2(s));
      node(tf.snapshotDataset(v, s, List.of(Float.class), List.of(Shape.scalar())));
      node(TPUReplicateMetadata.create(tf.scope(), 2L,
          TPUReplicateMetadata.topology(BinaryString.fromHex("0AFF00")).useTpu(false),
          TPUReplicateMetadata.deviceAssignment(List.of(0L, 1L)),
          TPUReplicateMetadata.hostComputeCore(List.of("a"))));
      node(DynamicEnqueueTPUEmbeddingRaggedTensorBatch.create(
          tf.scope(), List.of(i, i), List.of(i, i), List.of(f, f), s, i, List.of(0L, 1L),
          DynamicEnqueueTPUEmbeddingRaggedTensorBatch.combiners(List.of("sum", "mean"))));
      return "built";
    });
  }

  /** Its rank is hidden, since EnsureShape's shape function refuses an unknown rank for an input of known rank. */
  static Operand<Integer> pair(Ops tf) {
    return tf.placeholderWithDefault(tf.constant(new int[] {1, 2}), Shape.unknown());
  }

  static void node(PrimitiveOp op) {
    Seen.see(op.op().type(), () -> HexFormat.of().formatHex(op.op().toNodeDef()));
  }
}
