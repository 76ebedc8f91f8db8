package org.tensorflow;

import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

/**
 * The {@code TFE_TensorHandle}s that one eager operation gave. Nobody closes them, and having the collector find each
 * costs half as much as a small op. So small results wait among their context's recent ones, and then move to Java's
 * heap, unless they are wanted again. The others are left to the {@link Reclaimer}.
 *
 * <p>Whoever calls a method here has the session acquired.
 */
final class EagerResults {
  private static final Native.Linked DELETE = Native.TFE_DeleteTensorHandle.linked();
  private static final Native.Linked DELETE_NUMBERS = Native.TFE_DeleteTensorHandle.brief();
  private static final Native.Linked MEMORY_SIZE = Native.TFE_TensorHandleDeviceMemorySize.brief();
  private static final AtomicIntegerFieldUpdater<EagerResults> USERS =
      AtomicIntegerFieldUpdater.newUpdater(EagerResults.class, "users");
  private static final int SMALL_BYTES = 1 << 10;
  /** Added to {@link #users} while there are no handles. */
  private static final int ON_HEAP = Integer.MIN_VALUE;

  /** Valid between {@link #pin} and {@link #unpin}. */
  final long[] handles;
  private final EagerContext context;
  private long bytes;
  private volatile int users;
  private HeapTensor[] copies;

  private EagerResults(EagerContext context, long[] handles) {
    this.context = context;
    this.handles = handles;
  }

  /** Takes over handles. {@code source}, if any, is closed after they are deleted. */
  static EagerResults adopt(Call call, EagerContext context, long[] handles, Storage source) {
    EagerResults results = new EagerResults(context, handles);
    if (handles.length == 0) {
      return results;
    }
    // Asking an async session for a size would wait for the operation.
    for (int i = 0; i < handles.length && !context.isAsync; i++) {
      results.bytes += MEMORY_SIZE.call(handles[i], call.status());
    }
    if (call.failure() == null && results.bytes <= SMALL_BYTES && source == null && context.keepsRecentResults) {
      EagerResults oldest = context.remember(results);
      if (oldest != null) {
        oldest.retire(call);
      }
    } else {
      results.leaveToReclaimer(source);
    }
    return results;
  }

  static void freeAll(EagerContext context) {
    Reclaimer.freeAll(claim -> claim instanceof Claim results && results.context == context);
  }

  /** Even if it throws, {@link #unpin} must follow. */
  void pin() {
    if (USERS.getAndIncrement(this) < 0) {
      restore();
    }
  }

  void unpin() {
    USERS.getAndDecrement(this);
  }

  /** For recent results, when their session ends. */
  void delete() {
    delete(handles);
  }

  private synchronized void retire(Call call) {
    HeapTensor[] made = new HeapTensor[handles.length];
    boolean isCopied = true;
    for (int i = 0; i < made.length && isCopied; i++) {
      made[i] = HeapTensor.of(call, handles[i]);
      isCopied = made[i] != null;
    }
    if (isCopied && USERS.compareAndSet(this, 0, ON_HEAP)) {
      copies = made;
      for (long handle : handles) {
        DELETE_NUMBERS.call(handle);
      }
    } else {
      leaveToReclaimer(null);
    }
  }

  private synchronized void restore() {
    if (copies != null) {
      for (int i = 0; i < handles.length; i++) {
        handles[i] = copies[i].toHandle();
      }
      copies = null;
      USERS.getAndAdd(this, -ON_HEAP);
      leaveToReclaimer(null);
    }
  }

  private void leaveToReclaimer(Storage source) {
    long weight = bytes;
    for (long handle : handles) {
      DataType type = HeapTensor.typeOf(handle);
      weight += context.isAsync || type == null || type.isHandle() ? Reclaimer.UNKNOWN_WEIGHT : Reclaimer.TENSOR_WEIGHT;
    }
    context.hold();
    Reclaimer.add(new Claim(context.keepsResults ? context : this, weight, context, handles, source));
  }

  private static void delete(long[] handles) {
    for (long handle : handles) {
      DELETE.call(handle);
    }
  }

  private static final class Claim extends Reclaimer.Claim {
    private final EagerContext context;
    private final long[] handles;
    private final Storage source;

    Claim(Object owner, long weight, EagerContext context, long[] handles, Storage source) {
      super(owner, weight);
      this.context = context;
      this.handles = handles;
      this.source = source;
    }

    @Override
    void free() {
      delete(handles);
      if (source != null) {
        source.handle.close();
      }
      context.release();
    }
  }
}
