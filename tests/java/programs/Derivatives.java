import java.util.*;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.tensorflow.*;
import org.tensorflow.op.Ops;
import org.tensorflow.op.core.Gradients;
import org.tensorflow.op.nn.LeakyRelu;
import org.tensorflow.train.Variable;

/** Tapes, graphs, rules, variables and checkpoints. It takes the folder that tests/gradients/conftest.py fills. */
final class Derivatives {
  static final Ops EAGER = Ops.create();

  interface Formula extends BiFunction<Ops, Operand<Float>, Operand<Float>> {}

  public static void main(String[] args) throws Exception {
    both("a value used twice", (tf, x) -> tf.math.add(tf.math.mul(x, x), x), 3f);
    both("flat", (tf, x) -> tf.math.floor(x), 3.5f);
    both("stopped", (tf, x) -> tf.math.mul(x, tf.stopGradient(x)), 3f);
    both("no rule", (tf, x) -> tf.lu(x).lu(), new float[][] {{2}});
    both("no rule, off the path", (tf, x) -> tf.math.mul(x, tf.lu(tf.constant(new float[][] {{2}})).lu()), new float[][] {{3}});
    both("through a string", (tf, x) -> tf.math.add(x, tf.parseTensor(tf.serializeTensor(x), Float.class)), 3f);
    both("unconnected", (tf, x) -> tf.math.neg(tf.constant(1f)), 3f);
    inGraph("graph: deep", (tf, x) -> {
      for (int i = 0; i < 5000; i++) {
        x = tf.identity(x);
      }
      return x;
    }, 3f);
    tapes();
    graphs();
    calls(args[0]);
    rules();
    variables(args[0]);
    inGraph("a loop", (tf, x) -> loop(tf, x, (body, y) -> body.math.addN(List.of(y, y, body.math.neg(y), y))), 1f);
    inGraph("a loop that needs its values", (tf, x) -> loop(tf, x, (body, y) -> body.math.mul(y, y)), 1f);
    Variable<Float> large = Variable.create(EAGER.scope(), "large", EAGER.fill(EAGER.constant(new int[] {250_000}), EAGER.constant(1f)));
    Seen.see("growth", () -> Seen.growth(400, () -> {
      try (GradientTape tape = new GradientTape()) {
        large.assignSub(tape.gradient(EAGER.math.tanh(large), large));
      }
    }));
  }

  static void tapes() {
    Ops tf = EAGER;
    Operand<Float> x = tf.constant(2f);
    try (GradientTape outer = new GradientTape()) {
      outer.watch(x);
      Operand<Float> other = tf.constant(3f);
      see("tape: second derivative", () -> outer.gradient(outer.gradient(cube(tf, x), x), x).tensor());
      see("tape: not watched", () -> outer.gradient(tf.math.mul(x, tf.math.mul(other, other)), other));
      Operand<Float> slope;
      try (GradientTape inner = new GradientTape()) {
        inner.watch(x);
        slope = inner.gradient(cube(tf, x), x);
      }
      see("tape: nested", () -> outer.gradient(slope, x).tensor());
    }
  }

  static void graphs() {
    try (Graph graph = new Graph(); Session session = new Session(graph)) {
      Ops tf = Ops.create(graph);
      Operand<Integer> three = tf.constant(3);
      see("graph: whole numbers", () -> Seen.run(tf, tf.gradients(tf.math.square(three), List.of(three)).dy(0)));
      Operand<Float> x = tf.constant(new float[] {1, 2});
      see("graph: a scalar dx", () -> Seen.run(tf, tf.gradients(tf.math.neg(x), List.of(x), Gradients.dx(List.of(tf.constant(10f)))).dy(0)));
      Operand<Float> variable = tf.variable(Shape.scalar(), Float.class);
      session.runner().addTarget(tf.assign(variable, tf.constant(3f))).run();
      see("graph: a reference", () -> session.runner().fetch(tf.gradients(tf.math.square(variable), List.of(variable)).dy(0)).run().get(0));
    }
  }

  static void calls(String folder) {
    GraphFunction square = made("square", (tf, x) -> tf.math.mul(tf.math.mul(x, x), tf.constant(2f)));
    GraphFunction cube = made("cube", (tf, x) -> tf.math.mul(x, call(tf, square, x)));
    GraphFunction noisy = made("noisy", (tf, x) -> tf.math.mul(x, tf.randomUniform(tf.shape(x), Float.class)));
    both("a call", (tf, x) -> call(tf, cube, x), 2f);
    both("a random call", (tf, x) -> call(tf, noisy, x), 2f);
    try (SavedModelBundle model = SavedModelBundle.load(folder + "/model", "serve")) {
      SavedModelBundle.Signature signature = model.signatures().get("serving_default");
      Output<?> x = model.graph().operation(signature.inputs().get("x").split(":")[0]).output(0);
      Output<?> y = model.graph().operation(signature.outputs().values().iterator().next().split(":")[0]).output(0);
      float[][] at = {{1, -2}};
      see("model", () -> model.session().runner().feed(x, Tensor.create(at))
          .fetch(model.graph().addGradients(y, new Output<?>[] {x})[0]).run().get(0));
      taped("tape: through a session", (tf, input) -> tf.math.add(
          input, model.call(Map.of("x", input)).values().iterator().next().expect(Float.class)), at);
    }
  }

  static void rules() {
    GradientRules.register("Rint", step -> {
      Ops tf = Ops.create(step.scope());
      return List.of(tf.math.mul(step.<Float>gradient(0), tf.math.add(step.<Float>input(0), step.input(0))));
    });
    GradientRules.register("LeakyRelu", step -> {
      Ops tf = Ops.create(step.scope());
      return List.of(tf.math.mul(step.gradient(0), tf.constant(2 * step.attr("alpha", Float.class))));
    });
    GradientRules.register("Ceil", step -> List.of(Ops.create(step.scope()).constant(1f)));
    both("own rule", (tf, x) -> tf.nn.leakyRelu(tf.math.rint(x), LeakyRelu.alpha(4f)), 3f);
    taped("tape: own rule of the wrong shape", (tf, x) -> tf.math.ceil(x), new float[] {1, 2});
  }

  static void variables(String folder) {
    Ops tf = EAGER;
    Variable<Float> weight = Variable.create(tf.scope(), "weight", tf.constant(new float[] {1, 2}));
    try (GradientTape tape = new GradientTape()) {
      Operand<Float> y = uses(tf, weight);
      weight.assignAdd(tf.constant(new float[] {10, 10}));
      see("variable: changed after its use", () -> Seen.values(tape.gradient(y, weight), weight));
    }
    see("variable: another shape", () -> weight.assign(tf.constant(1f)));
    Checkpoint.save(folder + "/eager", List.of(weight, Variable.create(tf.scope(), "layer/count", tf.constant(7L))));
    BiFunction<String, List<Variable<?>>, Object> restored = (name, variables) -> {
      Checkpoint.restore(folder + "/" + name, variables);
      return Seen.values(weight);
    };
    see("checkpoint: from Python", () -> restored.apply("python", List.of(weight)));
    see("checkpoint: missing", () -> restored.apply("eager", List.of(weight, Variable.create(tf.scope(), "other", tf.constant(1f)))));
    see("checkpoint: another shape", () ->
        restored.apply("eager", List.of(weight, Variable.create(tf.scope(), "layer/count", tf.constant(new long[] {1})))));
    see("checkpoint: after refusals", () -> Seen.values(weight));
    see("checkpoint: one name twice", () -> restored.apply("eager", List.of(weight, weight)));
    try (Graph graph = new Graph(); Session session = new Session(graph)) {
      Ops g = Ops.create(graph);
      Variable<Float> own = Variable.create(g.scope(), "weight", g.constant(new float[2]));
      Checkpoint.restore(session, folder + "/eager", List.of(own));
      session.runner().addTarget(own.assignSub(g.gradients(uses(g, own), List.of(own)).dy(0))).run();
      Checkpoint.save(session, folder + "/graph", List.of(own));
      session.runner().addTarget(own.initializer()).run();
      see("variable: in a graph", () -> session.runner().fetch(own).run().get(0));
    }
  }

  static Operand<Float> uses(Ops tf, Variable<Float> weight) {
    return tf.math.add(tf.math.square(weight), tf.resourceGather(weight.handle(), tf.constant(1), Float.class));
  }

  static Operand<Float> cube(Ops tf, Operand<Float> x) {
    return tf.math.mul(tf.math.mul(x, x), x);
  }

  static Operand<Float> call(Ops tf, GraphFunction function, Operand<Float> x) {
    return tf.statefulPartitionedCall(List.of(x), List.of(Float.class), function).output().get(0).expect(Float.class);
  }

  static GraphFunction made(String name, Formula formula) {
    try (Graph body = new Graph()) {
      Ops tf = Ops.create(body);
      Operand<Float> x = tf.placeholder(Float.class);
      return body.toFunction(name, List.of(x), List.of(formula.apply(tf, x)));
    }
  }

  /** Three turns. */
  static Operand<Float> loop(Ops tf, Operand<Float> x, Formula turn) {
    return tf.scope().graph().whileLoop(new Output<?>[] {tf.constant(0).asOutput(), x.asOutput()},
        (g, in, out) -> out[0] = Ops.create(g).math.less(in[0].expect(Integer.class), Ops.create(g).constant(3)).asOutput(),
        (g, in, out) -> {
          Ops body = Ops.create(g);
          out[0] = body.math.add(in[0].expect(Integer.class), body.constant(1)).asOutput();
          out[1] = turn.apply(body, in[1].expect(Float.class)).asOutput();
        }, "loop")[1].expect(Float.class);
  }

  static void both(String name, Formula formula, Object at) {
    taped("tape: " + name, formula, at);
    inGraph("graph: " + name, formula, at);
  }

  static void taped(String name, Formula formula, Object at) {
    try (GradientTape tape = new GradientTape()) {
      Operand<Float> x = EAGER.constant(at, Float.class);
      tape.watch(x);
      see(name, () -> tape.gradient(formula.apply(EAGER, x), x).tensor());
    }
  }

  static void inGraph(String name, Formula formula, Object at) {
    try (Graph graph = new Graph(); Session session = new Session(graph)) {
      Ops tf = Ops.create(graph);
      Operand<Float> x = tf.placeholder(Float.class);
      see(name, () -> session.runner().feed(x, Tensor.create(at))
          .fetch(tf.gradients(formula.apply(tf, x), List.of(x)).dy(0)).run().get(0));
    }
  }

  static void see(String name, Callable<Object> observation) {
    Seen.see(name, () -> {
      try {
        return observation.call();
      } catch (RuntimeException e) {
        return "refused: " + e.getMessage().replace('\n', ' ');
      }
    });
  }
}
