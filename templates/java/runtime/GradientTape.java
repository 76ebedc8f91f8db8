package org.tensorflow;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.tensorflow.train.Variable;

/**
 * Records the eager operations of the thread that makes it, until it is closed, so that they can be differentiated. It
 * follows every variable, and the operands that it is told to watch.
 *
 * <pre>{@code
 * try (GradientTape tape = new GradientTape()) {
 *   List<Output<Float>> gradients = tape.gradients(loss(), List.of(weights, bias));
 * }
 * }</pre>
 */
public final class GradientTape implements AutoCloseable {
  private static final AtomicInteger OPEN = new AtomicInteger();
  private static final ThreadLocal<GradientTape> CURRENT = new ThreadLocal<>();

  private final GradientTape outer = CURRENT.get();
  private final List<ForwardOp> recorded = new ArrayList<>();
  private final Set<Output<?>> followed = new HashSet<>();
  private volatile boolean isClosed;

  /** Starts to record. */
  public GradientTape() {
    CURRENT.set(this);
    OPEN.incrementAndGet();
  }

  /**
   * Follows eager results through the operations that run from now on.
   *
   * @param operands what to follow
   * @throws IllegalArgumentException if one holds neither real nor complex numbers
   */
  public synchronized void watch(Operand<?>... operands) {
    checkOpen();
    for (Output<?> output : sources(Arrays.asList(operands))) {
      if (!GradientOps.isInexact(output.dataType()) && output.dataType() != DataType.RESOURCE) {
        throw new IllegalArgumentException("only real and complex numbers have gradients, and not " + output);
      }
      followed.add(output);
    }
  }

  /**
   * {@return the derivative of the sum of {@code y}} It is recorded too, and so can be differentiated.
   *
   * @param <T> the type of its elements
   * @param y what is differentiated
   * @param x a variable, or an operand that was watched or computed from one that is followed
   */
  public <T> Output<T> gradient(Operand<?> y, Operand<T> x) {
    return gradients(y, List.of(x)).getFirst();
  }

  /**
   * {@return the derivative of the sum of {@code y} by each {@code x}}
   *
   * @param <T> the type of their elements
   * @param y what is differentiated
   * @param x variables, or operands that were watched or computed from those that are followed
   */
  @SuppressWarnings("unchecked")
  public <T> List<Output<T>> gradients(Operand<?> y, List<? extends Operand<T>> x) {
    return (List<Output<T>>) (List<?>) gradients(List.of(y), x, List.of());
  }

  /**
   * {@return the derivative by each {@code x} of the sum of several operands, each weighted by its {@code dx}}
   *
   * @param y what is differentiated
   * @param x variables, their handles, or operands that were watched or computed from those that are followed
   * @param dx the derivatives of some loss with respect to each {@code y}; or an empty list for ones
   * @throws UnsupportedOperationException if an operation on the way cannot be differentiated
   * @throws IllegalArgumentException if the tape does not follow some x, or no y was computed from it
   */
  public List<Output<?>> gradients(
      List<? extends Operand<?>> y, List<? extends Operand<?>> x, List<? extends Operand<?>> dx) {
    if (y.isEmpty()) {
      throw new IllegalArgumentException("y is empty");
    }
    List<Output<?>> ys = values(y);
    List<Output<?>> xs = sources(x);
    List<ForwardOp> forward;
    synchronized (this) {
      checkOpen();
      for (int i = 0; i < xs.size(); i++) {
        if (!follows(xs.get(i))) {
          throw new IllegalArgumentException("the tape does not follow x[" + i + "]. Watch it before the ops run");
        }
      }
      forward = List.copyOf(recorded);
    }
    return new Backward(GradientOps.in(EagerOperation.of(ys.getFirst()).session), forward).gradients(ys, xs, values(dx));
  }

  /** Stops recording, and lets go of what it kept. */
  @Override
  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      OPEN.decrementAndGet();
      recorded.clear();
      followed.clear();
    }
    for (GradientTape tape = CURRENT.get(); tape != null && tape.isClosed; tape = tape.outer) {
      CURRENT.set(tape.outer);
    }
  }

  /** Tells the tapes of this thread, if there are any, of an operation that has run. */
  static void record(EagerOperationBuilder call, EagerOperation operation) {
    if (OPEN.get() == 0 || call.inputs.isEmpty() || operation.numOutputs() == 0) {
      return;
    }
    List<Output<?>> inputs = new ArrayList<>(call.inputs.size());
    call.inputs.forEach(input -> inputs.addAll(Arrays.asList(input.outputs())));
    List<Output<?>> outputs = Arrays.asList(operation.outputList(0, operation.numOutputs()));
    record(new ForwardOp(call.type, inputs, outputs, name -> AttrValues.of(call, name)));
  }

  static void record(ForwardOp op) {
    for (GradientTape tape = CURRENT.get(); tape != null; tape = tape.outer) {
      tape.add(op);
    }
  }

  private synchronized void add(ForwardOp op) {
    if (!isClosed && (Backward.hasAny(followed, op.inputs()) || op.inputs().stream().anyMatch(this::follows))) {
      recorded.add(op);
      followed.addAll(op.outputs());
    }
  }

  private boolean follows(Output<?> output) {
    return followed.contains(output) || output.dataType() == DataType.RESOURCE;
  }

  private void checkOpen() {
    if (isClosed) {
      throw new IllegalStateException("close() has been called on the GradientTape");
    }
  }

  private static List<Output<?>> sources(List<? extends Operand<?>> operands) {
    return values(operands.stream().map(Variable::sourceOf).toList());
  }

  private static List<Output<?>> values(List<? extends Operand<?>> operands) {
    List<Output<?>> outputs = new ArrayList<>();
    for (Operand<?> operand : operands) {
      outputs.add(operand.asOutput());
      EagerOperation.of(outputs.getLast());
    }
    return outputs;
  }
}
