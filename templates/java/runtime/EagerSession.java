package org.tensorflow;

import java.util.Objects;

/**
 * Runs each operation as it is built, with no graph. Any number of threads may use one.
 *
 * <pre>{@code
 * Ops tf = Ops.create();  // In the default session.
 * float sum = tf.math.add(tf.constant(1f), tf.constant(2f)).asOutput().tensor().floatValue();
 * }</pre>
 *
 * <p>A result is freed once nothing refers to it, and at the latest when its session is closed.
 */
public final class EagerSession implements ExecutionEnvironment, AutoCloseable {
  private static volatile EagerSession defaultSession;

  final EagerContext context;
  /** Acquired by each call, so that closing frees the results only when none is using them. */
  final Handle handle;

  /** What to do with an input that is not on the device where its operation runs. */
  public enum DevicePlacementPolicy {
    /** Fail. */
    EXPLICIT,
    /** Copy it, and log a warning. */
    WARN,
    /** Copy it. This is the default. */
    SILENT,
    /** Copy it if it is an int32 tensor, and otherwise fail. */
    SILENT_FOR_INT32
  }

  /** When the results that nothing refers to are freed. */
  public enum ResourceCleanupStrategy {
    /** After the garbage collector finds them, by whichever thread comes first. This is the default. */
    IN_BACKGROUND,
    /** The same as {@link #IN_BACKGROUND}. */
    ON_SAFE_POINTS,
    /** Only when the session is closed. */
    ON_SESSION_CLOSE
  }

  /** Says how to make an {@link EagerSession}. */
  public static final class Options {
    private boolean async;
    private DevicePlacementPolicy devicePlacementPolicy = DevicePlacementPolicy.SILENT;
    private ResourceCleanupStrategy resourceCleanupStrategy = ResourceCleanupStrategy.IN_BACKGROUND;
    private byte[] config;

    private Options() {}

    /**
     * Lets an operation return before it has run. Its error, if any, is then thrown by a later call.
     *
     * @param value whether to do so; by default not
     * @return these options
     */
    public Options async(boolean value) {
      async = value;
      return this;
    }

    /**
     * Says what to do with an input that is on another device.
     *
     * @param value the policy
     * @return these options
     */
    public Options devicePlacementPolicy(DevicePlacementPolicy value) {
      devicePlacementPolicy = Objects.requireNonNull(value, "value");
      return this;
    }

    /**
     * Says when results are freed.
     *
     * @param value the strategy
     * @return these options
     */
    public Options resourceCleanupStrategy(ResourceCleanupStrategy value) {
      resourceCleanupStrategy = Objects.requireNonNull(value, "value");
      return this;
    }

    /**
     * Configures the session.
     *
     * @param value a serialized {@code ConfigProto}, or null
     * @return these options
     */
    public Options config(byte[] value) {
      config = value;
      return this;
    }

    /** {@return a new session, which the caller should close} */
    public EagerSession build() {
      boolean keepsResults = resourceCleanupStrategy == ResourceCleanupStrategy.ON_SESSION_CLOSE;
      return new EagerSession(new EagerContext(config, async, devicePlacementPolicy.ordinal(), keepsResults));
    }
  }

  private EagerSession(EagerContext context) {
    this.context = context;
    handle = new Handle("EagerSession", context.pointer, Reclaimer.UNKNOWN_WEIGHT, pointer -> context.freeResults());
  }

  /** {@return a new session with the default options, which the caller should close} */
  public static EagerSession create() {
    return options().build();
  }

  /** {@return the default options, from which to build a session} */
  public static Options options() {
    return new Options();
  }

  /** {@return the session that lasts as long as the process, which is made on first use} */
  public static EagerSession getDefault() {
    if (defaultSession == null) {
      synchronized (EagerSession.class) {
        return defaultSession == null ? initDefault(options()) : defaultSession;
      }
    }
    return defaultSession;
  }

  /**
   * Makes the default session with other options.
   *
   * @param options how to make it
   * @return the default session
   * @throws IllegalStateException if it has been made already
   */
  public static synchronized EagerSession initDefault(Options options) {
    if (defaultSession != null) {
      throw new IllegalStateException("the default EagerSession has been made already");
    }
    return defaultSession = options.build();
  }

  @Override
  public OperationBuilder opBuilder(String type, String name) {
    return new EagerOperationBuilder(this, type, name);
  }

  /**
   * Cancels the operations that are waiting, and frees every result once they have ended. A {@link Tensor} that was
   * taken from a result stays valid.
   *
   * @throws IllegalStateException if this is the default session
   */
  @Override
  public void close() {
    if (this == defaultSession) {
      throw new IllegalStateException("the default EagerSession cannot be closed");
    }
    if (handle.tryAcquire()) {
      try {
        handle.close();
        context.cancel();
      } finally {
        handle.release();
      }
    }
  }

  /** Ends the default session, so that the next one has none of its named resources. */
  static synchronized void closeDefaultForTest() {
    EagerSession ended = defaultSession;
    defaultSession = null;
    if (ended != null) {
      ended.close();
    }
  }

  /** An operation whose one result has the tensor's present value. */
  EagerOperation constant(Tensor<?> tensor) {
    return (EagerOperation) opBuilder("Const", "Const").setAttr("value", tensor).build();
  }
}
