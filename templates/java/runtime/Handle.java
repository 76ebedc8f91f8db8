package org.tensorflow;

import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongConsumer;

/**
 * Owns a native object. The object is deleted once the handle is closed or collected and no call is using it, so
 * neither another thread nor the garbage collector can free it in the middle of a call.
 */
final class Handle implements Keepable {
  private final String kind;
  private final Count count;

  /** {@code weight} is about how many bytes deleting it frees. */
  Handle(String kind, long pointer, long weight, LongConsumer delete) {
    this.kind = kind;
    count = new Count(this, pointer, weight, delete);
    Reclaimer.add(count);
  }

  /** The pointer, which stays valid until {@link #release}. */
  long acquire() {
    if (!tryAcquire()) {
      throw closed();
    }
    return count.pointer;
  }

  void checkOpen() {
    if ((count.state.get() & Count.OPEN) == 0) {
      throw closed();
    }
  }

  boolean tryAcquire() {
    boolean acquired = count.tryAcquire();
    Reference.reachabilityFence(this);
    return acquired;
  }

  @Override
  public void hold() {
    count.add(Count.USER);
  }

  @Override
  public void release() {
    count.add(-Count.USER);
  }

  boolean isInUse() {
    return count.state.get() > Count.OPEN;
  }

  /** A second owner, which keeps the object even if this one is closed. */
  Handle share() {
    return new Handle(kind, acquire(), 0, pointer -> release());
  }

  void close() {
    Reclaimer.free(count);
  }

  private IllegalStateException closed() {
    return new IllegalStateException("close() has been called on the " + kind);
  }

  private static final class Count extends Reclaimer.Claim {
    static final int OPEN = 1;
    static final int USER = 2;

    final long pointer;
    final AtomicInteger state = new AtomicInteger(OPEN);
    private final LongConsumer delete;

    Count(Handle owner, long pointer, long weight, LongConsumer delete) {
      super(owner, weight);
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
    void free() {
      add(-OPEN);
    }
  }
}
