package org.tensorflow;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongConsumer;

/**
 * Runs a graph. Many threads may run it at once, each with a {@link Runner} of its own. Close it after use.
 *
 * <pre>{@code
 * try (Session session = new Session(graph);
 *     Tensor<?> y = session.runner().feed(x, input).fetch(output).run().get(0)) {
 *   System.out.println(y.floatValue());
 * }
 * }</pre>
 */
public final class Session implements AutoCloseable {
  private final Graph graph;
  private final Handle handle;
  private final Keepers keepers;
  private final Stragglers stragglers = new Stragglers();
  private final AtomicBoolean closed = new AtomicBoolean();

  /**
   * Makes a session that runs {@code g}, operations added later included.
   *
   * @param g the graph
   */
  public Session(Graph g) {
    this(g, null);
  }

  /**
   * Makes a session that runs {@code g}, configured by a serialized {@code ConfigProto} unless that is null.
   *
   * @param g the graph
   * @param config the serialized configuration, or null
   */
  public Session(Graph g, byte[] config) {
    this(open(g, config), g);
  }

  Session(long pointer, Graph graph) {
    this.graph = graph;
    keepers = new Keepers(graph);
    handle = new Handle("Session", pointer, Reclaimer.UNKNOWN_WEIGHT, deleter(stragglers));
  }

  /**
   * {@return a serialized {@code ConfigProto} that runs a graph as it was built} Otherwise TensorFlow rewrites it
   * first, which drops an op that has an effect but is not marked stateful, and fails on some sources of datasets.
   */
  public static byte[] unoptimized() {
    Proto optimizerOptions = new Proto().number(/* opt_level: L0 */ 3, -1);
    Proto rewriteOptions = new Proto().number(/* disable_meta_optimizer */ 19, 1);
    return new Proto().message(10, new Proto().message(3, optimizerOptions).message(10, rewriteOptions)).toBytes();
  }

  /**
   * Starts to describe a run.
   *
   * @return a runner with nothing to do yet
   */
  public Runner runner() {
    return new Runner();
  }

  /** Cancels the runs under way, and frees the session once they have ended. */
  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    try (Call call = new Call()) {
      long session = call.use(handle);
      handle.close();
      Native.TF_CloseSession.call(session, call.status());
    }
  }

  /** What {@link Runner#runAndFetchMetadata} returns. */
  public static final class Run {
    /** The fetched tensors, which the caller should close. */
    public List<Tensor<?>> outputs;

    /** A serialized {@code RunMetadata}, or null if there is none. */
    public byte[] metadata;

    /** Makes an empty result. */
    public Run() {}
  }

  /** What to feed, fetch and run. It is for one thread, and may run any number of times. */
  public final class Runner {
    private final List<Output<?>> inputs = new ArrayList<>();
    private final List<Tensor<?>> values = new ArrayList<>();
    private final List<Output<?>> outputs = new ArrayList<>();
    private final List<GraphOperation> targets = new ArrayList<>();
    private byte[] options;

    private Runner() {}

    /**
     * Uses {@code t} for the output called {@code "name"} or {@code "name:index"}.
     *
     * @param operation which operation
     * @param t the value
     * @return this runner
     */
    public Runner feed(String operation, Tensor<?> t) {
      return feed(graph.output(operation), t);
    }

    /**
     * Uses {@code t} for an output of the operation with this name.
     *
     * @param operation which operation
     * @param index a position among the operation's outputs
     * @param t the value
     * @return this runner
     */
    public Runner feed(String operation, int index, Tensor<?> t) {
      return feed(graph.existing(operation).output(index), t);
    }

    /**
     * Uses {@code t} for {@code operand}, in place of computing it.
     *
     * @param operand an output of the session's graph
     * @param t the value
     * @return this runner
     */
    public Runner feed(Operand<?> operand, Tensor<?> t) {
      Output<?> input = graph.member(operand);
      values.add(Objects.requireNonNull(t, "the fed tensor is null"));
      inputs.add(input);
      return this;
    }

    /**
     * Makes the run return the output called {@code "name"} or {@code "name:index"}.
     *
     * @param operation which operation
     * @return this runner
     */
    public Runner fetch(String operation) {
      return fetch(graph.output(operation));
    }

    /**
     * Makes the run return an output of the operation with this name.
     *
     * @param operation which operation
     * @param index a position among the operation's outputs
     * @return this runner
     */
    public Runner fetch(String operation, int index) {
      return fetch(graph.existing(operation).output(index));
    }

    /**
     * Makes the run return the value of {@code operand}.
     *
     * @param operand an output of the session's graph
     * @return this runner
     */
    public Runner fetch(Operand<?> operand) {
      outputs.add(graph.member(operand));
      return this;
    }

    /**
     * Runs the operation with this name for its effect.
     *
     * @param operation which operation
     * @return this runner
     */
    public Runner addTarget(String operation) {
      return addTarget(graph.existing(operation));
    }

    /**
     * Runs an operation for its effect.
     *
     * @param operation which operation
     * @return this runner
     */
    public Runner addTarget(Operation operation) {
      targets.add(graph.member(operation));
      return this;
    }

    /**
     * Runs the operation that produces {@code operand} for its effect.
     *
     * @param operand an output of the session's graph
     * @return this runner
     */
    public Runner addTarget(Operand<?> operand) {
      return addTarget(operand.asOutput().op());
    }

    /**
     * Sets a serialized {@code RunOptions}.
     *
     * @param options the serialized options
     * @return this runner
     */
    public Runner setOptions(byte[] options) {
      this.options = options;
      return this;
    }

    /**
     * Runs, and returns the fetched tensors in order. The caller should close them.
     *
     * @return one tensor for each fetch
     */
    public List<Tensor<?>> run() {
      try (Call call = new Call()) {
        return run(call, 0);
      }
    }

    /**
     * Runs, and returns the fetched tensors with whatever {@link #setOptions} asked TensorFlow to record.
     *
     * @return the tensors and the metadata
     */
    public Run runAndFetchMetadata() {
      try (Call call = new Call()) {
        long buffer = call.emptyBuffer();
        Run run = new Run();
        run.outputs = run(call, buffer);
        byte[] metadata = call.read(buffer);
        run.metadata = metadata.length == 0 ? null : metadata;
        return run;
      }
    }

    private List<Tensor<?>> run(Call call, long metadata) {
      long session = call.use(handle);
      call.use(graph.handle);
      int count = outputs.size();
      long results = call.words(count);
      long fed = call.words(values.size());
      List<Storage> unchanging = new ArrayList<>();
      for (int i = 0; i < values.size(); i++) {
        Output<?> input = inputs.get(i);
        Tensor<?> value = values.get(i);
        Native.setWord(fed, i, value.dataType() == DataType.RESOURCE
            ? FedResources.lend(call, Session.this, input, value)
            : value.lend(call, () -> keepers.mayKeep(input, outputs, targets), graph.importsTables, unchanging));
      }
      Native.TF_SessionRun.call(session, call.buffer(options), call.outputs(inputs), fed,
          inputs.size(), call.outputs(outputs), results, count, call.operations(targets), targets.size(), metadata,
          call.status());
      RuntimeException failure = call.failure();
      if (failure != null) {
        stragglers.noteFailure();
        for (int i = 0; i < count; i++) {
          call.own(Native.word(results, i), Native.TF_DeleteTensor);
        }
        throw failure;
      }
      List<Tensor<?>> tensors = new ArrayList<>(count);
      for (int i = 0; i < count; i++) {
        tensors.add(Tensor.fetched(Native.word(results, i), handle, unchanging));
      }
      return tensors;
    }
  }

  /** A {@code TF_SessionOptions} that lasts as long as the call. */
  static long options(Call call, byte[] config) {
    long options = call.own(Native.TF_NewSessionOptions.call(), Native.TF_DeleteSessionOptions);
    if (config != null) {
      Native.TF_SetConfig.call(options, call.bytes(config), config.length, call.status());
      call.check();
    }
    return options;
  }

  private static long open(Graph graph, byte[] config) {
    try (Call call = new Call()) {
      long session = Native.TF_NewSession.call(call.use(graph.handle), options(call, config), call.status());
      call.check();
      return session;
    }
  }

  private static LongConsumer deleter(Stragglers stragglers) {
    return session -> stragglers.whenGone(() -> {
      try (Call call = new Call()) {
        Native.TF_DeleteSession.call(session, call.status());
      }
    });
  }
}
