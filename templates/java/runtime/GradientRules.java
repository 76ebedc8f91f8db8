package org.tensorflow;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Your own derivatives. A rule serves {@link Graph#addGradients} and {@link GradientTape} alike.
 *
 * <pre>{@code
 * GradientRules.register("Twice", step -> {
 *   Operand<Float> gradient = step.gradient(0);
 *   return List.of(Ops.create(step.scope()).math.add(gradient, gradient));
 * });
 * }</pre>
 */
public final class GradientRules {
  private static final Map<String, Consumer<RuleStep>> REGISTERED = new ConcurrentHashMap<>();

  private GradientRules() {}

  /**
   * Gives an op a rule for the whole process, in place of any that it had.
   *
   * @param type the op's registered name
   * @param rule gives a gradient for each of the op's input tensors, or null for one that the outputs do not change with
   */
  public static void register(String type, Function<GradientStep, List<? extends Operand<?>>> rule) {
    Objects.requireNonNull(rule, "rule");
    REGISTERED.put(Objects.requireNonNull(type, "type"), step -> give(step, rule.apply(new GradientStep(step))));
  }

  /** The user's rule, or else opdoc's, or else null. */
  static Consumer<RuleStep> find(String type) {
    Consumer<RuleStep> own = REGISTERED.get(type);
    return own == null ? BuiltInRules.find(type) : own;
  }

  private static void give(RuleStep step, List<? extends Operand<?>> gradients) {
    int count = gradients == null ? 0 : gradients.size();
    if (count != step.given.length) {
      step.refuse("its rule gave " + count + " gradients for " + step.given.length + " inputs");
    }
    for (int i = 0; i < count; i++) {
      if (gradients.get(i) != null && step.wants(i)) {
        Output<?> input = step.forward.inputs().get(i);
        step.given[i] = gradients.get(i).asOutput();
        if (!input.dataType().isHandle() && !fits(step.given[i], input)) {
          step.refuse("its rule gave " + step.given[i] + " for input " + i + ", which is " + input);
        }
      }
    }
  }

  private static boolean fits(Output<?> gradient, Output<?> input) {
    Shape one = gradient.shape();
    Shape other = input.shape();
    boolean fits = one.numDimensions() == other.numDimensions();
    for (int i = 0; fits && i < one.numDimensions(); i++) {
      fits = one.size(i) == other.size(i) || one.size(i) < 0 || other.size(i) < 0;
    }
    return gradient.dataType() == input.dataType() && (fits || one.numDimensions() < 0 || other.numDimensions() < 0);
  }
}
