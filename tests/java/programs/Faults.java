import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import org.tensorflow.*;
import org.tensorflow.Shape;
import org.tensorflow.op.Ops;
import org.tensorflow.op.core.*;
import org.tensorflow.op.io.ParseSingleExample;

/** The faults that are about Java's own objects. tests/binding_faults.py has the right values, and all the other faults. */
public class Faults {
  public static void main(String[] args) {
    Seen.inGraph("types of outputs", tf -> {
      TensorArray array = tf.tensorArray(tf.constant(1), Float.class);
      return array.handle().dataType() + " " + array.flow().dataType();
    });
    Seen.inGraph("lengths of empty lists", tf -> {
      ParseSingleExample parsed = tf.parseSingleExample(
          tf.constant(""), List.of(tf.constant("")), 0L, List.of(), List.of("key"), List.of(), List.of(Shape.scalar()));
      return parsed.sparseIndices().size() + parsed.sparseValues().size() + parsed.sparseShapes().size();
    });
    Seen.inGraph("iterating over outputs", tf -> {
      Iterator<Operand<Integer>> halves = tf.split(tf.constant(0), tf.constant(new int[] {1, 2, 3, 4}), 2L).iterator();
      return Seen.run(tf, halves.next(), halves.next());
    });
    Seen.inGraph("bytes as a scalar", tf -> {
      Operand<String> bytes = tf.constant(BinaryString.of(new byte[] {(byte) 0xFF, 0}));
      try (Session session = new Session(tf.scope().graph())) {
        return HexFormat.of().formatHex(session.runner().fetch(bytes).run().get(0).bytesValue());
      }
    });
    Seen.inGraph("chained options", tf -> HexFormat.of().formatHex(TPUReplicateMetadata.create(
        tf.scope(), 2L,
        TPUReplicateMetadata.topology(BinaryString.fromHex("0AFF00")).useTpu(false),
        TPUReplicateMetadata.deviceAssignment(List.of(0L, 1L)).hostComputeCore(List.of("a"))).op().toNodeDef()));
    Seen.inGraph("class of a refusal", tf -> Seen.run(
        tf, tf.ensureShape(tf.placeholderWithDefault(tf.constant(new int[] {1, 2}), Shape.unknown()), Shape.scalar())));
    Seen.inGraph("null string", tf -> tf.constant(new String[] {"a", null}));
    Seen.inGraph("disposed tensor", tf -> {
      Tensor<Integer> tensor = Tensors.create(1);
      tensor.close();
      return tf.constant(tensor);
    });
    Seen.inGraph("another graph", tf -> tf.neg(Ops.create(new Graph()).constant(1)));
  }
}
