package org.tensorflow;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a session's kernels for the threads that are still inside them. A kernel that calls a function reports its
 * failure first and unlocks itself afterwards, when the run has returned. TensorFlow gives no way to wait for that, so
 * a session that has just failed is deleted a little later.
 */
final class Stragglers {
  private static final long GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private volatile long lastFailure = System.nanoTime() - GRACE_NANOS;

  void noteFailure() {
    lastFailure = System.nanoTime();
  }

  /** Never blocks. */
  void whenGone(Runnable delete) {
    if (System.nanoTime() - lastFailure >= GRACE_NANOS) {
      delete.run();
    } else {
      Waiting.add(new Waiting(System.nanoTime() + GRACE_NANOS, delete));
    }
  }

  private record Waiting(long due, Runnable delete) {
    private static final Queue<Waiting> QUEUE = new ConcurrentLinkedQueue<>();

    static {
      try {
        // Deleting a session is what flushes its writers.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> deleteDue(System.nanoTime() + GRACE_NANOS)));
      } catch (IllegalStateException e) {
        // The process is ending already.
      }
    }

    static void add(Waiting waiting) {
      QUEUE.add(waiting);
      CompletableFuture.delayedExecutor(GRACE_NANOS, TimeUnit.NANOSECONDS).execute(() -> deleteDue(System.nanoTime()));
    }

    /** Synchronized so that the process does not end in the middle of a deletion. */
    private static synchronized void deleteDue(long time) {
      for (Waiting waiting : QUEUE) {
        if (time - waiting.due >= 0 && QUEUE.remove(waiting)) {
          waiting.delete.run();
        }
      }
    }
  }
}
