package org.tensorflow;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** A {@code TFE_Context}. It is deleted after its session and everything that might point into it. */
final class EagerContext implements Keepable {
  private static final AtomicLong NUMBERS = new AtomicLong();
  private static final int RECENT = 64;

  /** Unlike its address, never used again. */
  final long number = NUMBERS.incrementAndGet();
  final long pointer;
  final long cancellation;
  final boolean isAsync;
  final boolean keepsResults;
  /** Only where reading a result waits neither for its operation nor for another device. */
  final boolean keepsRecentResults;
  final Stragglers stragglers = new Stragglers();
  private final AtomicLong holders = new AtomicLong(1);
  /** The {@code FunctionDef}s that it has, by name. */
  private final Map<String, Proto.Reader> functions = new HashMap<>();
  private final AtomicReferenceArray<EagerResults> recent = new AtomicReferenceArray<>(RECENT);
  private int nextRecent;
  private final byte[] config;
  private final int placementPolicy;
  private volatile EagerContext withGraphPasses;

  EagerContext(byte[] config, boolean isAsync, int placementPolicy, boolean keepsResults) {
    this.config = config == null ? null : config.clone();
    this.placementPolicy = placementPolicy;
    this.isAsync = isAsync;
    this.keepsResults = keepsResults;
    try (Call call = new Call()) {
      long options = call.own(Native.TFE_NewContextOptions.call(), Native.TFE_DeleteContextOptions);
      if (config != null) {
        Native.TFE_ContextOptionsSetConfig.call(options, call.bytes(config), config.length, call.status());
        call.check();
      }
      Native.TFE_ContextOptionsSetAsync.call(options, isAsync ? 1 : 0);
      Native.TFE_ContextOptionsSetDevicePlacementPolicy.call(options, placementPolicy);
      pointer = Native.TFE_NewContext.call(options, call.status());
      call.check();
      long devices = call.own(Native.TFE_ContextListDevices.call(pointer, call.status()), Native.TF_DeleteDeviceList);
      keepsRecentResults = !isAsync && !keepsResults && Native.TF_DeviceListCount.call(devices) == 1;
    }
    cancellation = Native.TFE_NewCancellationManager.call();
  }

  /** A second context, deleted with this one, which runs each op as a graph of its own. That is slower. */
  synchronized EagerContext withGraphPasses() {
    if (withGraphPasses == null) {
      withGraphPasses = new EagerContext(config, false, placementPolicy, keepsResults);
      try (Call call = new Call()) {
        Native.TFE_ContextSetRunEagerOpAsFunction.call(withGraphPasses.pointer, 1, call.status());
      }
    }
    return withGraphPasses;
  }

  @Override
  public void hold() {
    holders.incrementAndGet();
  }

  @Override
  public void release() {
    if (holders.decrementAndGet() == 0) {
      stragglers.whenGone(() -> {
        Native.TFE_DeleteContext.call(pointer);
        Native.TFE_DeleteCancellationManager.call(cancellation);
        if (withGraphPasses != null) {
          withGraphPasses.release();
        }
      });
    }
  }

  /** Ends the operations that are blocked. In an async session, those that have returned must still run. */
  void cancel() {
    if (!isAsync) {
      Native.TFE_CancellationManagerStartCancel.call(cancellation);
    }
  }

  /** Adds to the recent results, and returns those that make way, if any. */
  EagerResults remember(EagerResults results) {
    // Threads that race for a place only make some results leave early.
    return recent.getAndSet(nextRecent++ & RECENT - 1, results);
  }

  /** Called once, when the session is closed and no call is using it. */
  void freeResults() {
    for (int i = 0; i < RECENT; i++) {
      EagerResults results = recent.getAndSet(i, null);
      if (results != null) {
        results.delete();
      }
    }
    EagerResults.freeAll(this);
    release();
  }

  /** The error that the call has met, if any. An async session would otherwise refuse all that follows it. */
  void check(Call call) {
    RuntimeException failure = call.failure();
    if (failure != null) {
      stragglers.noteFailure();
      if (isAsync) {
        long executor = call.own(Native.TFE_ContextGetExecutorForThread.call(pointer), Native.TFE_DeleteExecutor);
        // A result shows its error before the executor has recorded it, and clearing too early does nothing.
        Native.TFE_ExecutorWaitForAllPendingNodes.call(executor, call.status());
        Native.TFE_ExecutorClearError.call(executor);
      }
      throw failure;
    }
  }

  /** Adds a function and those that it calls, and returns the name to call it by. */
  synchronized String register(GraphFunction function) {
    FunctionNames.Renamed renamed = function.renamed();
    if (!functions.containsKey(renamed.name())) {
      try (Call call = new Call()) {
        for (byte[] definition : renamed.definitions()) {
          Native.TFE_ContextAddFunctionDef.call(pointer, call.bytes(definition), definition.length, call.status());
          call.check();
        }
      }
      renamed.definitions().stream().map(Proto.Reader::new)
          .forEach(added -> functions.put(added.message(1).text(1), added));
    }
    return renamed.name();
  }

  /** The {@code FunctionDef} that operations call by this name, or null. */
  synchronized Proto.Reader definition(String name) {
    return functions.get(name);
  }
}
