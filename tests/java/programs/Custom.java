import org.tensorflow.*;
import org.tensorflow.op.DemoOps;
import org.tensorflow.op.Ops;
import org.tensorflow.op.core.AddScaled;
import org.tensorflow.op.core.SplitSigns;

/** Custom ops and standard ones on one graph. An argument is a library to load first. */
public class Custom {
  public static void main(String[] args) {
    for (String path : args) {
      Seen.see("loaded", () -> new String(TensorFlow.loadLibrary(path), "ISO-8859-1").contains("SplitSigns"));
    }
    Seen.inGraph("ops", tf -> {
      DemoOps demo = DemoOps.create(tf.scope());
      Operand<Integer> ones = tf.neg(tf.constant(new int[] {1, 1}));
      SplitSigns signs = demo.splitSigns(demo.addScaled(tf.constant(new int[] {5, 1}), ones, AddScaled.scale(3f)));
      return Seen.run(tf, tf.abs(signs.negative()), signs.others(), demo.demo_RepeatText(tf.constant("ab"), 2L));
    });
    Seen.see("eagerly", () -> Seen.values(DemoOps.create().demo_RepeatText(Ops.create().constant("ab"), 2L)));
  }
}
