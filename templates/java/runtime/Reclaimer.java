package org.tensorflow;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Frees the native objects that nobody closed. The garbage collector cannot see their size, so this adds it up, and
 * has the collector run when there is much.
 */
final class Reclaimer {
  /** What TensorFlow and the allocator spend on a tensor beside its elements. */
  static final long TENSOR_WEIGHT = 1 << 10;
  /** A guess at an object whose size the C API does not tell, such as a variant or a session. */
  static final long UNKNOWN_WEIGHT = 512 << 10;
  private static final long LEAST_ALLOWANCE = 32 << 20;

  private static final List<Claim> CLAIMS = new ArrayList<>();
  private static long weight;
  private static long limit = LEAST_ALLOWANCE;

  static {
    Thread.ofPlatform().daemon().name("TensorFlow reclaimer").inheritInheritableThreadLocals(false)
        .start(Reclaimer::sweepAfterEachCollection);
  }

  private Reclaimer() {}

  /** How to free what an owner holds. It must not refer to the owner. */
  abstract static class Claim extends PhantomReference<Object> {
    private final long weight;
    /** Its place in {@link #CLAIMS}, or -1. */
    private int position = -1;

    Claim(Object owner, long weight) {
      super(owner, null);
      this.weight = weight;
    }

    /** Called once. */
    abstract void free();
  }

  static void add(Claim claim) {
    boolean isFull;
    synchronized (CLAIMS) {
      isFull = weight > limit;
      claim.position = CLAIMS.size();
      CLAIMS.add(claim);
      weight += claim.weight;
    }
    if (isFull) {
      collect();
    }
  }

  /** Frees it now, unless that has been done. */
  static void free(Claim claim) {
    synchronized (CLAIMS) {
      if (claim.position < 0) {
        return;
      }
      remove(claim);
    }
    claim.free();
  }

  static void freeAll(Predicate<Claim> chosen) {
    List<Claim> taken = new ArrayList<>();
    synchronized (CLAIMS) {
      for (int i = CLAIMS.size() - 1; i >= 0; i--) {
        Claim claim = CLAIMS.get(i);
        if (chosen.test(claim)) {
          remove(claim);
          taken.add(claim);
        }
      }
    }
    taken.forEach(Claim::free);
  }

  private static void remove(Claim claim) {
    Claim last = CLAIMS.removeLast();
    if (last != claim) {
      CLAIMS.set(claim.position, last);
      last.position = claim.position;
    }
    claim.position = -1;
    weight -= claim.weight;
  }

  /** One thread at a time, so that the others wait rather than pile up more. */
  private static synchronized void collect() {
    synchronized (CLAIMS) {
      if (weight <= limit) {
        return;
      }
    }
    System.gc();
    // A collection takes time in proportion to the heap, so a large heap earns a long wait for the next.
    long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    sweep();
    synchronized (CLAIMS) {
      limit = 2 * weight + Math.max(LEAST_ALLOWANCE, heap);
    }
  }

  private static void sweep() {
    freeAll(claim -> claim.refersTo(null));
  }

  private static void sweepAfterEachCollection() {
    ReferenceQueue<Object> collected = new ReferenceQueue<>();
    for (PhantomReference<Object> canary; ; canary.clear()) {
      canary = new PhantomReference<>(new Object(), collected);
      try {
        collected.remove();
      } catch (InterruptedException e) {
        return;
      }
      sweep();
    }
  }
}
