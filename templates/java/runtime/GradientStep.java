package org.tensorflow;

import org.tensorflow.op.Scope;

/** What a rule of {@link GradientRules} is given: one op on the way back. Positions count each member of a list. */
@SuppressWarnings("unchecked")
public final class GradientStep {
  private final RuleStep step;

  GradientStep(RuleStep step) {
    this.step = step;
  }

  /** {@return where the rule's operations go, for {@code Ops.create}} */
  public Scope scope() {
    return step.target.scope();
  }

  /** {@return how many input tensors the op has} */
  public int numInputs() {
    return step.given.length;
  }

  /**
   * {@return one of the op's inputs}
   *
   * @param <T> the type of its elements
   * @param position its position
   */
  public <T> Output<T> input(int position) {
    return (Output<T>) step.forward.inputs().get(position);
  }

  /**
   * {@return one of the op's outputs}
   *
   * @param <T> the type of its elements
   * @param position its position
   */
  public <T> Output<T> output(int position) {
    return (Output<T>) step.forward.outputs().get(position);
  }

  /**
   * {@return what flows into one of the op's outputs: zeros if nothing does}
   *
   * @param <T> the type of its elements
   * @param position its position
   */
  public <T> Output<T> gradient(int position) {
    Output<?> gradient = step.gradientOrZeros(position);
    return (Output<T>) (gradient == null ? step.refuse("nothing flows into its output " + position) : gradient);
  }

  /**
   * {@return whether the gradient of an input is needed} If not, the rule may give null for it.
   *
   * @param position the input's position
   */
  public boolean needs(int position) {
    return step.wants(position);
  }

  /**
   * {@return one of the op's attrs}
   *
   * @param <T> its type
   * @param name its name
   * @param type {@code Long}, {@code Float}, {@code Boolean}, {@code String}, {@code DataType} or {@code List}
   * @throws IllegalArgumentException if the op has no such attr of that type
   */
  public <T> T attr(String name, Class<T> type) {
    Object value = step.forward.attrs().apply(name);
    if (!type.isInstance(value)) {
      throw new IllegalArgumentException(
          step.forward.type() + " has no attr '" + name + "' of type " + type.getSimpleName());
    }
    return type.cast(value);
  }
}
