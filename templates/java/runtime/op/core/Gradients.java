package org.tensorflow.op.core;

import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.StreamSupport;
import org.tensorflow.Operand;
import org.tensorflow.Output;
import org.tensorflow.op.Op;
import org.tensorflow.op.Operands;
import org.tensorflow.op.Scope;
import org.tensorflow.train.Variable;

/** The partial derivatives of the sum of some tensors {@code y}, with respect to each of the tensors {@code x}. */
public final class Gradients implements Op, Iterable<Operand<?>> {
  private final List<Output<?>> dy;

  private Gradients(List<Output<?>> dy) {
    this.dy = dy;
  }

  /** Optional attributes for {@link Gradients}. */
  public static final class Options {
    private Iterable<? extends Operand<?>> dx;

    private Options() {}

    /**
     * Gives the derivatives of some loss with respect to each {@code y}, which are otherwise ones.
     *
     * @param dx one for each {@code y}
     * @return the options
     */
    public Options dx(Iterable<? extends Operand<?>> dx) {
      this.dx = dx;
      return this;
    }
  }

  /**
   * Adds operations that compute the derivatives of the sum of {@code y}.
   *
   * @param scope where operations go
   * @param y what is differentiated
   * @param x what it is differentiated with respect to
   * @param options optional attributes
   * @return the derivatives
   */
  public static Gradients create(
      Scope scope, Iterable<? extends Operand<?>> y, Iterable<? extends Operand<?>> x, Options... options) {
    Output<?>[] dx = null;
    for (Options given : options == null ? new Options[0] : options) {
      if (given.dx != null) {
        dx = Operands.asOutputs(given.dx);
      }
    }
    Output<?>[] xs = StreamSupport.stream(x.spliterator(), false).map(Variable::sourceOf).toArray(Output<?>[]::new);
    Output<?>[] dy = scope.graph().addGradients(scope.makeOpName("Gradients"), Operands.asOutputs(y), xs, dx);
    return new Gradients(Collections.unmodifiableList(Arrays.asList(dy)));
  }

  /**
   * Adds operations that compute the derivatives of {@code y}.
   *
   * @param scope where operations go
   * @param y what is differentiated
   * @param x what it is differentiated with respect to
   * @param options optional attributes
   * @return the derivatives
   */
  public static Gradients create(Scope scope, Operand<?> y, Iterable<? extends Operand<?>> x, Options... options) {
    return create(scope, List.of(y), x, options);
  }

  /**
   * Gives the derivatives of some loss with respect to each {@code y}, which are otherwise ones.
   *
   * @param dx one for each {@code y}
   * @return the options
   */
  public static Options dx(Iterable<? extends Operand<?>> dx) {
    return new Options().dx(dx);
  }

  /** {@return the derivative for each {@code x}} */
  public List<Output<?>> dy() {
    return dy;
  }

  /**
   * {@return the derivative for one {@code x}}
   *
   * @param <T> the type of its elements
   * @param index its position in {@code x}
   */
  @SuppressWarnings("unchecked")
  public <T> Output<T> dy(int index) {
    return (Output<T>) dy.get(index);
  }

  @Override
  public Iterator<Operand<?>> iterator() {
    return Collections.<Operand<?>>unmodifiableList(dy).iterator();
  }
}
