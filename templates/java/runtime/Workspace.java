package org.tensorflow;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The native objects that a {@link Call} borrows from its thread, because making them takes longer than a small op. */
final class Workspace {
  static final int BYTES = 2048;

  private static final ThreadLocal<Workspace> OF_THREAD = ThreadLocal.withInitial(Workspace::new);

  final long status = Native.TF_NewStatus.call();
  final MemorySegment memory = Arena.ofAuto().allocate(BYTES, Long.BYTES);
  private final Handle statusOwner = new Handle("Status", status, BYTES, Native.TF_DeleteStatus::call);
  private boolean isTaken;
  /** For a call inside a call. */
  private Workspace inner;
  private long operation;
  private Handle operationOwner;
  /** The number of the eager context that {@link #operation} is for. */
  private long context;

  static Workspace take() {
    Workspace free = OF_THREAD.get();
    while (free.isTaken) {
      free = free.inner == null ? free.inner = new Workspace() : free.inner;
    }
    free.isTaken = true;
    return free;
  }

  void giveBack() {
    isTaken = false;
  }

  /** A {@code TFE_Op} of this context to use again, or 0. */
  long operation(long context) {
    return this.context == context ? operation : 0;
  }

  /** Takes over a {@code TFE_Op}, or with 0 just drops the one that it has. */
  void keepOperation(long context, long operation) {
    if (operationOwner != null) {
      operationOwner.close();
    }
    this.context = context;
    this.operation = operation;
    operationOwner = operation == 0 ? null : new Handle("Op", operation, BYTES, Native.TFE_DeleteOp::call);
  }
}
