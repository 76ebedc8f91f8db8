package org.tensorflow;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;

/**
 * Owns a native object. The object is deleted once the handle is closed or collected and no call is using it, so
 * neither another thread nor the garbage collector can free it in the middle of a call.
 */
final class Handle {
  private static final Cleaner CLEANER = Cleaner.create();

  private final String kind;
  private final Count count;
  private final Cleaner.Cleanable cleanable;

  Handle(String kind, long pointer, LongConsumer delete) {
    this.kind = kind;
    count = new Count(pointer, delete);
    cleanable = CLEANER.register(this, count);
  }

  /** The pointer, which stays valid until {@link #release}. */
  long acquire() {
    boolean acquired = count.tryAcquire();
    Reference.reachabilityFence(this);
    if (!acquired) {
      throw new IllegalStateException("close() has been called on the " + kind);
    }
    return count.pointer;
  }

  void release() {
    count.add(-Count.USER);
  }

  /** A second owner, which keeps the object even if this one is closed. */
  Handle share() {
    return new Handle(kind, acquire(), pointer -> release());
  }

  void close() {
    cleanable.clean();
  }

  /** Apart from the handle, because what the cleaner runs must not keep the handle reachable. */
  private static final class Count implements Runnable {
    static final int OPEN = 1;
    static final int USER = 2;

    final long pointer;
    private final LongConsumer delete;
    private final AtomicInteger state = new AtomicInteger(OPEN);

    Count(long pointer, LongConsumer delete) {
      this.pointer = pointer;
      this.delete = delete;
    }

    boolean tryAcquire() {
      for (int seen = state.get(); (seen & OPEN) != 0; seen = state.get()) {
        if (state.compareAndSet(seen, seen + USER)) {
          return true;
        }
      }
      return false;
    }

    void add(int change) {
      if (state.addAndGet(change) == 0) {
        delete.accept(pointer);
      }
    }

    @Override
    public void run() {
      add(-OPEN);
    }
  }
}
