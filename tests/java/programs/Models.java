import java.nio.file.*;
import java.util.*;
import org.tensorflow.*;
import org.tensorflow.op.Ops;

/** The SavedModels that test_saved_models.py writes into the folder that is the argument. */
public class Models {
  public static void main(String[] args) {
    Tensor<Float> x = Tensors.create(new float[][] {{0, 2}});
    try (SavedModelBundle model = SavedModelBundle.load(args[0] + "/parts")) {
      Seen.see("signatures", () -> model.signatures().keySet());
      Seen.see("outputs", () -> {
        Map<String, String> outputs = new TreeMap<>();
        model.run(Map.of("x", x)).forEach((name, tensor) -> outputs.put(name, tensor.contentToString()));
        return outputs;
      });
      Seen.see("eagerly", () -> {
        Ops tf = Ops.create();
        return Seen.values(tf.math.neg(model.call(Map.of("x", tf.math.neg(tf.constant(x)))).get("dense").expect(Float.class)));
      });
      Seen.see("wrong type", () -> model.run(Map.of("x", Tensors.create(new int[1][2]))));
      Seen.see("wrong shape", () -> model.run(Map.of("x", Tensors.create(new float[1][3]))));
      Seen.see("missing input", () -> model.run(Map.of()));
      Seen.see("unknown input", () -> model.run(Map.of("x", x, "z", x)));
      Seen.see("unknown signature", () -> model.run("__saved_model_init_op", Map.of()));
    }
    Seen.see("as a GraphDef", () -> {
      new Graph().importGraphDef(Files.readAllBytes(Path.of(args[0], "parts/saved_model.pb")));
      return null;
    });
    Seen.see("closed after failing", () -> {
      int failures = 0;
      for (int i = 0; i < 300; i++) {
        try (SavedModelBundle model = SavedModelBundle.load(args[0] + "/python")) {
          model.run(Map.of("x", x));
        } catch (RuntimeException e) {
          failures += e.getMessage().contains("PyFunc") ? 1 : 0;
        }
      }
      return failures;
    });
  }
}
